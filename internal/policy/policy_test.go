package policy

import "testing"

func TestNoAmbientPathHoldsADecoy(t *testing.T) {
	for _, c := range Credentials {
		for _, program := range []string{"npm", "git", "go", "x"} {
			if c.Decoy != "" && Ambient("/home/me/"+c.Decoy, program, "/home/me", []string{"/home/me"}) {
				t.Errorf("%s reads %s as a matter of course", program, c.Decoy)
			}
		}
	}
}
