package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// A rewrite is what a culprit's edits do to the words and signs of its code.
type rewrite struct {
	// removed and added are whole lines.
	removed, added []string
	// lost and gained are the tokens that only one side has, without the names of variables.
	lost, gained []string
	// reordered is true when both sides have the very same tokens.
	reordered bool
	// renamed is true when they differ in their variables too.
	renamed bool
}

var (
	// A token is a macro, a number, a name with the bracket that calls it, a broadcast, or one other sign.
	token = regexp.MustCompile(
		`@\.|@\w+|\d[\d_]*(?:\.\d+)?(?:[ef]-?\d+)?|[\pL_][\pL\pN_!]*\(?|\.[-+*/^=(]|[^\s()\[\],.;]`)
	variable = regexp.MustCompile(`^[\p{Ll}_][\pL\pN_!]*$`)
	keywords = strings.Fields("const global mutable for while if else try in")
	comment  = regexp.MustCompile(`(^|\s)#.*`)
)

func tokens(lines []string) []string {
	var all []string
	for _, line := range lines {
		for _, found := range token.FindAllString(comment.ReplaceAllString(line, ""), -1) {
			// The dot of a broadcast comes and goes by itself.
			if operator, broadcast := strings.CutPrefix(found, "."); broadcast {
				all, found = append(all, "."), operator
			}
			if found == "(" && len(all) > 1 {
				all[len(all)-2] += found
			} else {
				all = append(all, found)
			}
		}
	}
	return all
}

// without takes one of each of the others out of some tokens.
func without(some, others []string) []string {
	rest := slices.Clone(some)
	for _, other := range others {
		if i := slices.Index(rest, other); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// maxRewritten bounds the bytes of the edits that are read, which a saved report could make any length.
const maxRewritten = 8 << 10

func rewriteOf(edits []report.Edit) (w rewrite) {
	for _, edit := range edits {
		w.removed, w.added = append(w.removed, edit.Removed...), append(w.added, edit.Added...)
	}
	if len(strings.Join(slices.Concat(w.removed, w.added), "")) > maxRewritten {
		return rewrite{}
	}
	before, after := tokens(w.removed), tokens(w.added)
	w.lost, w.gained = without(before, after), without(after, before)
	// Lines that differ only in their spaces or comments are not reordered; a line that moved is two edits.
	w.reordered = len(w.lost)+len(w.gained) == 0 && (len(edits) > 1 || !slices.Equal(before, after))
	isVariable := func(t string) bool { return variable.MatchString(t) && !slices.Contains(keywords, t) }
	w.renamed = slices.ContainsFunc(w.lost, isVariable) && slices.ContainsFunc(w.gained, isVariable)
	w.lost, w.gained = slices.DeleteFunc(w.lost, isVariable), slices.DeleteFunc(w.gained, isVariable)
	return w
}

// onlyEdits are the rules for an edit that does nothing but lose or gain certain tokens. That it
// does nothing else is what makes it the cause.
var onlyEdits = []struct{ rule, lost, gained string }{
	{LostInlining, "@inline @propagate_inbounds Base", "@noinline"},
	{LostLoopMacro, "@inbounds @simd @fastmath @turbo", ""},
	{LostView, "@view @views view(", ""},
	{LostFusion, ". @.", ""},
	{LostConst, "const", ""},
}

var (
	number  = regexp.MustCompile(`^\d`)
	integer = regexp.MustCompile(`^[\d_]+$`)
)

func valueOf(literal string) float64 {
	value, _ := strconv.ParseFloat(strings.NewReplacer("_", "", "f", "e").Replace(literal), 64)
	return value
}

// only names what the rewrite does, if it does just one thing that is known to cost time.
func (w rewrite) only() (rule, detail string) {
	switch {
	case w.reordered:
		return Reordered, ""
	case len(w.lost)+len(w.gained) == 0, w.renamed, slices.Equal(w.lost, []string{"Base"}):
		return "", ""
	case len(w.lost) == 1 && len(w.gained) == 1 && number.MatchString(w.lost[0]) && number.MatchString(w.gained[0]):
		was, is := valueOf(w.lost[0]), valueOf(w.gained[0])
		if integer.MatchString(w.lost[0]) != integer.MatchString(w.gained[0]) && max(was, is) <= 2*min(was, is) {
			return NumberType, w.lost[0] + " → " + w.gained[0]
		}
		return NumberValue, w.lost[0] + " → " + w.gained[0]
	}
	// A lone broadcast fuses with nothing, and without its dot it may be another operation.
	if slices.Equal(w.lost, []string{"."}) && !slices.Contains(tokens(w.added), ".") {
		return "", ""
	}
	among := func(some []string, allowed string) bool {
		return !slices.ContainsFunc(some, func(t string) bool { return !slices.Contains(strings.Fields(allowed), t) })
	}
	for _, known := range onlyEdits {
		if among(w.lost, known.lost) && among(w.gained, known.gained) {
			return known.rule, ""
		}
	}
	return "", ""
}

// looseTypes are the lines that lose a type, by the rule that says so.
var looseTypes = []struct {
	rule string
	line *regexp.Regexp
}{
	{LooseField, regexp.MustCompile(
		`^\s*\w+(::(Any|Real|Number|Integer|Function|Abstract\w+(\{.*\})?|Vector|Matrix|Array|Dict))?\s*$`)},
	{LooseContainer, regexp.MustCompile(
		`\b(Any|Real|Number)\[|[{,]\s*(Any|Real|Number)\s*[,}]|=\s*\[\]|\b(Dict|Set)\(\)`)},
}

// looseType names the type that the rewrite loses, for code that is known to dispatch more.
func (w rewrite) looseType() string {
	if slices.Contains(w.lost, "const") {
		return LostConst
	}
	for _, loose := range looseTypes {
		replaced := len(w.removed) > 0 && !slices.ContainsFunc(w.removed, loose.line.MatchString)
		isField := func(line string) bool { return strings.Contains(line, "::") }
		if replaced && slices.ContainsFunc(w.added, loose.line.MatchString) &&
			(loose.rule != LooseField || slices.ContainsFunc(w.removed, isField)) {
			return loose.rule
		}
	}
	return NewDispatch
}

// keywordBody finds a function's name in that of its body, which Julia makes for keyword arguments.
var keywordBody = regexp.MustCompile(`^#(.+)#\d+$`)

// definition finds the name in a line that defines a method, which is no call.
var definition = regexp.MustCompile(`^(?:@\w+ )*(?:function (\S+?\()|(\S+?\()[^=]*\) *=[^=])`)

func definedIn(lines []string) (names []string) {
	for _, line := range lines {
		if found := definition.FindStringSubmatch(line); found != nil {
			names = append(names, found[1]+found[2])
		}
	}
	return names
}

// newCall is the costliest function that the rewrite starts to call, if such calls hold most of the added cost.
func (w rewrite) newCall(before, after *report.Profile) (costliest string) {
	was, _ := totals(before)
	is, _ := totals(after)
	increase := is.Value - was.Value
	rise := func(functions ...string) float64 { return costOf(after, functions) - costOf(before, functions) }
	var calls []string
	for _, t := range without(w.gained, without(definedIn(w.added), definedIn(w.removed))) {
		name := strings.TrimSuffix(t, "(")
		own := slices.ContainsFunc(after.Frames, func(f report.Frame) bool { return f.Own && f.Function == name })
		// A function of the user's that costs far more than the increase is old code under a new name.
		if !own || rise(name) < 1.5*increase {
			calls = append(calls, name)
		}
	}
	if calls == nil || increase <= 0 || rise(calls...) < increase/2 {
		return ""
	}
	return slices.MaxFunc(calls, func(a, b string) int { return cmp.Compare(rise(a), rise(b)) })
}

// costOf adds up the stacks that pass through any of some functions.
func costOf(p *report.Profile, functions []string) (cost float64) {
	named := map[int]bool{}
	for i, frame := range p.Frames {
		named[i] = slices.Contains(functions, keywordBody.ReplaceAllString(frame.Function, "$1"))
	}
	for _, stack := range p.Stacks {
		if slices.ContainsFunc(stack.Frames, func(i int) bool { return named[i] }) {
			cost += stack.Value
		}
	}
	return cost
}
