package launch

import (
	"errors"
	"path"
	"regexp"
	"slices"
)

const (
	containerAdvice = "rootaudit cannot see into a container; install the server on this machine, and give the image's command directly"
	remoteAdvice    = "a remote server cannot be traced; give the command that starts it on this machine"
)

var (
	containerPrograms = []string{"docker", "docker-compose", "podman", "podman-compose", "nerdctl"}
	urlScheme         = regexp.MustCompile(`^[A-Za-z][A-Za-z\d+.-]*://`)
)

// Untraceable returns an error if a command's server would run where the probes
// cannot follow it. The error does not quote the command, since a URL may hold a key.
func Untraceable(args []string) error {
	words := commandWords(args)
	if startsWith(words, "sudo") {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return nil
	case urlScheme.MatchString(args[0]):
		return errors.New("that is a URL, and " + remoteAdvice)
	case slices.Contains(containerPrograms, path.Base(words[0])):
		return errors.New(containerAdvice)
	default:
		return nil
	}
}
