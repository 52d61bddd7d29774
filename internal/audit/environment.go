package audit

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

func (s *subject) environment() []string {
	env := []string{"PATH=" + cmp.Or(os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin"), "HOME=" + s.layout.Home}
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, "LANG=") || strings.HasPrefix(pair, "LC_") {
			env = append(env, pair)
		}
	}
	for _, pair := range s.Env {
		name, _, _ := strings.Cut(pair, "=")
		s.recorded.Env = append(s.recorded.Env, name)
	}
	return override(env, s.fillAll(s.Env)...)
}

// override returns env with pairs in the place of any that have their names.
func override(env []string, pairs ...string) []string {
	env = slices.Clone(env)
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return env
}

func variable(env []string, name string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
