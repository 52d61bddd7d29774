package reach

import "slices"

// Sample counts paths and keeps the first few in sorted order, so that it is
// small and the same from run to run.
type Sample struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`
}

const sampleSize = 10

func (s *Sample) add(path string) {
	s.Count++
	s.keep(path)
}

func (s *Sample) merge(other Sample) {
	s.Count += other.Count
	for _, path := range other.Examples {
		s.keep(path)
	}
}

func (s *Sample) keep(path string) {
	if i, _ := slices.BinarySearch(s.Examples, path); i < sampleSize {
		s.Examples = slices.Insert(s.Examples[:min(len(s.Examples), sampleSize-1)], i, path)
	}
}
