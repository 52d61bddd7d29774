package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/secret"
)

// variablePattern matches ${NAME}, ${NAME:-default}, ${kind:name} and ${/}. What
// else a shell knows, such as ${1} or ${x#y}, is left to it.
var variablePattern = lazyRegexp(`\$\{(?:(/|[A-Za-z_]\w*)(?::-([^}]*))?|([a-zA-Z]+):([^}:]+)(?::-([^}]*))?)\}`)

// variable is one match of variablePattern.
type variable struct {
	text       string
	kind, name string
	fallback   string
	hasDefault bool
}

func (r *resolver) replaceVariables(s string, value func(variable) string) string {
	return r.replace(variablePattern(), s, func(m []string) string {
		return value(variable{
			text: m[0], kind: m[3], name: m[1] + m[4],
			fallback: m[2] + m[5], hasDefault: strings.Contains(m[0], ":-"),
		})
	})
}

// expand replaces the caller's variables in a value of rootaudit.yaml.
func (r *resolver) expand(text string) string {
	return r.replaceVariables(text, func(v variable) string {
		if v.name == "/" || v.kind != "" && v.kind != "env" {
			return v.text
		}
		return r.fromEnvironment(v)
	})
}

// expandTagged is expand for a place where ${NAME} may as well be meant for a shell.
func (r *resolver) expandTagged(from item, text string) string {
	if from.node.Tag != expandTag {
		return text
	}
	return r.expand(text)
}

// replace puts a value in the place of each match, which it is given with its groups.
func (r *resolver) replace(pattern *regexp.Regexp, s string, value func(match []string) string) string {
	return pattern.ReplaceAllStringFunc(s, func(text string) string {
		if r.isOverLimit {
			return text
		}
		replaced := value(pattern.FindStringSubmatch(text))
		r.count(replaced)
		return replaced
	})
}

// count notes the value of a variable.
func (r *resolver) count(value string) {
	r.expanded += len(value)
	if err := r.included.take(int64(len(value))); err != nil {
		r.problemf("%v", err)
		r.isOverLimit = true
	}
	r.isOverLimit = r.isOverLimit || r.expanded > maxLaunchSize
}

func (e Environment) lookup(name string) (string, bool) {
	switch {
	case name == "HOME" && e.Home != "": // sudo has put root's in its place
		return e.Home, true
	case e.Lookup == nil:
		return "", false
	}
	return e.Lookup(name)
}

// tilde expands ~ at the start of a word, or of the value of a --flag=.
func (e Environment) tilde(word string) string {
	flag, value := "", word
	if i := strings.IndexByte(word, '='); i > 0 && word[0] == '-' {
		flag, value = word[:i+1], word[i+1:]
	}
	if e.Home == "" || value != "~" && !strings.HasPrefix(value, "~/") {
		return word
	}
	return flag + e.Home + value[1:]
}

// resolver gathers one server's environment, and notes which values must stay
// out of recordings and which are missing.
type resolver struct {
	Environment
	vars    map[string]string
	secrets []string
	// taken names the caller's variables that were used.
	taken    []string
	problems []string
	// expanded counts the bytes that variables have become. Past a limit, no more are replaced.
	expanded    int
	isOverLimit bool
}

func newResolver(env Environment) *resolver {
	return &resolver{Environment: env, vars: map[string]string{}}
}

// get returns the value of one of the caller's variables.
func (r *resolver) get(name string) (string, bool) {
	value, ok := r.lookup(name)
	r.noteSecret(name, value)
	if ok && name != "HOME" {
		r.taken = append(r.taken, name)
	}
	return value, ok
}

// require is get for a variable that the server cannot do without.
func (r *resolver) require(name string) string {
	value, ok := r.get(name)
	if !ok {
		r.problemf("the variable %s is not set; export it, and let it through with sudo --preserve-env=%[1]s", shownName(name))
	}
	return value
}

// fromEnvironment resolves ${NAME} and ${NAME:-default}.
func (r *resolver) fromEnvironment(v variable) string {
	if !v.hasDefault {
		return r.require(v.name)
	}
	if value, _ := r.get(v.name); value != "" {
		return value
	}
	return r.tilde(v.fallback)
}

func (r *resolver) problemf(format string, args ...any) {
	if len(r.problems) < maxMistakes {
		r.problems = lists.AppendNew(r.problems, fmt.Sprintf(format, args...))
	}
}

// noteSecret takes any value for a secret, but for plain words and those that
// paths are made of: a recording without them could not be judged.
func (r *resolver) noteSecret(name, value string) {
	switch name {
	case "HOME", "USER", "LOGNAME", "PATH", "PWD":
		return
	}
	if filepath.IsAbs(value) {
		if _, err := os.Lstat(value); err == nil {
			return
		}
	}
	if value != "" && (name == "" || !secret.IsPlain(name, value)) {
		r.secrets = append(r.secrets, value)
	}
}

// finish adds what was gathered to what the server already has.
func (r *resolver) finish(s *Server) {
	vars := map[string]string{}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = value
	}
	maps.Copy(vars, r.vars)
	s.Env = nil
	for name, value := range vars {
		s.Env = append(s.Env, name+"="+value)
	}
	slices.Sort(s.Env)

	s.Secrets = append(s.Secrets, r.secrets...)
	slices.Sort(s.Secrets)
	s.Secrets = slices.Compact(s.Secrets)
	s.Variables = slices.Compact(slices.Sorted(slices.Values(append(s.Variables, r.taken...))))

	if r.expanded > maxLaunchSize || sizeOf(s.Command)+sizeOf(s.Env) > maxLaunchSize {
		r.problemf("its arguments and variables come to more than %d MiB, and Linux starts no such program", maxLaunchSize>>20)
		r.isOverLimit = true
	}
	if r.isOverLimit {
		s.Command, s.Env, s.Secrets = nil, nil, nil
	}
	if s.Problem != "" {
		r.problems = slices.Insert(r.problems, 0, s.Problem)
	}
	s.Problem = strings.Join(r.problems, "\n")
}

// sizeOf counts words as execve does, each with the NUL that ends it and a pointer.
func sizeOf(words []string) (size int) {
	const overhead = 1 + 8
	for _, word := range words {
		size += len(word) + overhead
	}
	return size
}

func (d *decoder) checkVariableName(line int, name string) {
	if err := checkName(name); err != nil {
		d.failf(line, "%w", err)
	}
}

func checkName(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == '=' || r == 0 || unicode.IsSpace(r) }) {
		return fmt.Errorf("the name of a variable (%q) must not be empty or hold = or a space", shownName(name))
	}
	return nil
}

var afterName = lazyRegexp(`(?s)\W.*`)

// shownName returns as much of a variable's name as an error may show. A mistyped one
// may be followed by its value, or be the value.
func shownName(name string) string {
	shown := afterName().ReplaceAllString(name, "...")
	if shown != strings.ToUpper(shown) && len(secret.Finder{}.InWords(shown)) > 0 {
		return "..."
	}
	return shown
}
