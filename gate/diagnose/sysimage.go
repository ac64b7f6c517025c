package diagnose

import (
	"cmp"
	"debug/elf"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// systemImage is the functions of Julia's system image, by address. Julia takes
// milliseconds to name each address in it, and none is in the user's code, so
// a function's name from the symbol table is enough.
type systemImage []elf.Symbol

var systemImages sync.Map

// openSystemImage reads an image once. One with no symbol table has no functions.
func openSystemImage(path string) systemImage {
	read, _ := systemImages.LoadOrStore(path, sync.OnceValue(func() systemImage {
		file, err := elf.Open(path)
		if err != nil {
			return nil
		}
		defer file.Close()
		symbols, _ := file.Symbols()
		symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC })
		slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
		return symbols
	}))
	return read.(func() systemImage)()
}

var (
	compiledName = regexp.MustCompile(`^(?:julia|japi\d)_(.+)_\d+(?:\..*)?$`)
	// spelledOut undoes what Julia does to the characters that a symbol cannot hold.
	spelledOut = strings.NewReplacer(
		"NOT.", "!", "YY.", "#", "EQ.", "=", "LT.", "<", "GT.", ">", "SUM.", "+", "SUB.", "-", "MUL.", "*", "DIV.", "/", "RDV.", `\`,
		"POW.", "^", "AND.", "&", "OR.", "|", "AT.", "@", "TLD.", "~", "COL.", ":", "DOT.", ".", "REM.", "%")
)

// function names the Julia function at an offset. It is empty for the glue between functions.
func (image systemImage) function(offset uint64) string {
	after, _ := slices.BinarySearchFunc(image, offset+1, func(s elf.Symbol, at uint64) int { return cmp.Compare(s.Value, at) })
	if after == 0 {
		return "Base"
	}
	if found := compiledName.FindStringSubmatch(image[after-1].Name); found != nil {
		return spelledOut.Replace(found[1])
	}
	return ""
}
