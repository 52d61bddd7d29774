package tracer

// hashIndex finds places in a list by the hash of what they hold. It costs one
// cache miss and 8 bytes a slot, where a map costs two and 16. Its zero value is
// empty.
type hashIndex struct {
	slots []slot // a power of two, at most three quarters full
	used  int
}

type slot struct {
	hash uint32
	next int32 // one more than the place, and 0 if the slot is free
}

// findOrAdd returns the first place of this hash that matches. If there is
// none, it adds place and returns that.
func (x *hashIndex) findOrAdd(hash uint32, place int32, matches func(place int32) bool) int32 {
	if 4*x.used >= 3*len(x.slots) {
		x.grow()
	}
	for i := hash; ; i++ {
		switch s := x.slot(i); {
		case s.next == 0:
			*s = slot{hash, place + 1}
			x.used++
			return place
		case s.hash == hash && matches(s.next-1):
			return s.next - 1
		}
	}
}

func (x *hashIndex) slot(i uint32) *slot { return &x.slots[i&uint32(len(x.slots)-1)] }

func (x *hashIndex) grow() {
	old := x.slots
	x.slots = make([]slot, max(64, 2*len(old)))
	for _, s := range old {
		if s.next == 0 {
			continue
		}
		i := s.hash
		for x.slot(i).next != 0 {
			i++
		}
		*x.slot(i) = s
	}
}
