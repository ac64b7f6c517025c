package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// The scripts ask the installed perfgate, so they outlive an upgrade, and
// complete file names when it has nothing to offer.
var completionScripts = map[string]string{
	"bash": `_perfgate() {
  local IFS=$'\n'
  COMPREPLY=($("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _perfgate perfgate
`,
	"zsh": `#compdef perfgate
_perfgate() {
  local -a found
  found=(${(f)"$(${words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    compadd -a found
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _perfgate ]]; then _perfgate "$@"; else compdef _perfgate perfgate; fi
`,
	"fish": `function __perfgate_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found (perfgate complete -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c perfgate -f -a '(__perfgate_complete)'
`,
}

type completionVerb struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionVerb) Help() string {
	return `Examples:

  eval "$(perfgate completion bash)"     in ~/.bashrc
  eval "$(perfgate completion zsh)"      in ~/.zshrc, after compinit
  perfgate completion fish | source      in ~/.config/fish/config.fish`
}

func (v *completionVerb) Run(c *console) error {
	_, err := fmt.Fprint(c.Stdout, completionScripts[v.Shell])
	return err
}

type completeVerb struct {
	Words []string `arg:"" help:"The words after perfgate, the last being the one to complete."`
}

func (v *completeVerb) Run(c *console) error {
	node, last := c.Line.Model.Node, len(v.Words)-1
	before, current := v.Words[:last], v.Words[last]
	for _, word := range before {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	// Bash makes a word of the sign in --flag=value.
	before = slices.DeleteFunc(before, func(word string) bool { return word == "=" })
	if current == "=" {
		current = ""
	}
	for _, word := range offers(node, before, current) {
		if strings.HasPrefix(word, current) {
			fmt.Fprintln(c.Stdout, word)
		}
	}
	return nil
}

// offers lists the words that may stand in place of current.
func offers(node *kong.Node, before []string, current string) []string {
	var words []string
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		name := "--" + flag.Name
		switch {
		case strings.HasPrefix(current, name+"="):
			return choices(flag.Value, name+"=")
		case len(before) > 0 && before[len(before)-1] == name && !flag.IsBool():
			return choices(flag.Value, "")
		case !strings.HasPrefix(current, "-"):
		case flag.Tag.Negatable != "":
			words = append(words, name, "--no-"+flag.Name)
		default:
			words = append(words, name)
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		words = append(words, choices(argument, "")...)
	}
	return words
}

func choices(value *kong.Value, prefix string) []string {
	var words []string
	for choice := range strings.FieldsFuncSeq(value.Enum+","+value.Tag.Get("choices"), func(r rune) bool { return r == ',' }) {
		words = append(words, prefix+strings.TrimSpace(choice))
	}
	return words
}
