package config

import (
	"strings"

	"github.com/joho/godotenv"
)

// readDotenv reads an envFile.
func readDotenv(path string) (map[string]string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if vars, ok := parseDotenv(text); ok {
		return vars, nil
	}
	// The library's errors have no line, and quote the file's secrets.
	good, number, end := 0, 0, 0
	for line := range strings.Lines(text) {
		number, end = number+1, end+len(line)
		if _, ok := parseDotenv(text[:end]); ok {
			good = number
		}
	}
	return nil, mistakef(path, good+1, "not NAME=value, or a quote is not closed")
}

func parseDotenv(text string) (map[string]string, bool) {
	// The clients expand nothing here, so a password may hold a dollar. It hides
	// from the library as NUL, which no text has.
	vars, err := godotenv.Unmarshal(strings.ReplaceAll(text, "$", "\x00") + "\n")
	if err != nil {
		return nil, false
	}
	for name, value := range vars {
		if name == "" {
			return nil, false
		}
		vars[name] = strings.ReplaceAll(value, "\x00", "$")
	}
	return vars, true
}
