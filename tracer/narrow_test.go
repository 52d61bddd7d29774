package tracer_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

const (
	loadAddress              = 0x10000
	elfHeader, programHeader = 52, 32
	dataAddress              = loadAddress + elfHeader + programHeader
)

var le = binary.LittleEndian

// narrowProgram is a 32-bit program that makes system calls with constant arguments.
type narrowProgram struct{ data, code []byte }

// text adds a string to the data, and returns its address.
func (p *narrowProgram) text(s string) uint32 {
	address := dataAddress + uint32(len(p.data))
	p.data = append(p.data, s...)
	p.data = append(p.data, make([]byte, 4-len(s)%4)...) // a NUL, and what aligns the next
	return address
}

// words adds numbers to the data, and returns their address.
func (p *narrowProgram) words(words ...uint32) uint32 {
	return p.text(string(must(binary.Append(nil, le, words))))
}

// call adds a system call, given its number on each architecture.
func (p *narrowProgram) call(i386, arm uint32, args ...uint32) {
	if runtime.GOARCH == "arm64" {
		const movw, movt, svc = 0xe3000000, 0xe3400000, 0xef000000
		load := func(register, value uint32) {
			p.code = le.AppendUint32(p.code, movw|value>>12&0xf<<16|register<<12|value&0xfff)
			p.code = le.AppendUint32(p.code, movt|value>>28<<16|register<<12|value>>16&0xfff)
		}
		for i, arg := range args {
			load(uint32(i), arg)
		}
		load(7, arm)
		p.code = le.AppendUint32(p.code, svc)
		return
	}
	loads := []byte{0xb8, 0xbb, 0xb9, 0xba, 0xbe, 0xbf, 0xbd} // eax, ebx, ecx, edx, esi, edi, ebp
	for i, value := range append([]uint32{i386}, args...) {
		p.code = le.AppendUint32(append(p.code, loads[i]), value)
	}
	p.code = append(p.code, 0xcd, 0x80) // int 0x80
}

// run runs the program, which has the files as its descriptors from 3 on.
func (p *narrowProgram) run(files ...*os.File) {
	p.call(1, 1, 0) // exit
	machine, flags := elf.EM_386, uint32(0)
	if runtime.GOARCH == "arm64" {
		machine, flags = elf.EM_ARM, 0x5000000
	}
	size := uint32(elfHeader + programHeader + len(p.data) + len(p.code))
	var b bytes.Buffer
	check(binary.Write(&b, le, elf.Header32{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1,
		Entry: dataAddress + uint32(len(p.data)), Phoff: elfHeader, Flags: flags, Ehsize: elfHeader, Phentsize: programHeader, Phnum: 1,
	}))
	check(binary.Write(&b, le, elf.Prog32{
		Type: uint32(elf.PT_LOAD), Vaddr: loadAddress, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_W | elf.PF_X), Align: loadAddress,
	}))
	check(os.WriteFile("narrow", slices.Concat(b.Bytes(), p.data, p.code), 0o755))
	cmd := exec.Command("./narrow")
	cmd.ExtraFiles = files
	check(cmd.Run())
}

var narrow = act("32-bit", func() {
	var p narrowProgram
	p.call(5, 5, p.text("file"), 0) // open
	p.call(2, 2)                    // fork, which has the number of a 64-bit open
	p.run()
})

func Test32BitCalls(t *testing.T) {
	tr := play(t, narrow)
	opened := tr.want(t, record.OpOpen, "/out/secret", "")
	var calls []string
	for _, a := range tr.Accesses {
		if a.Process == opened.Process {
			calls = append(calls, fmt.Sprint(a.Call, a.Count))
		}
	}
	if !slices.Equal(calls, []string{"open1"}) {
		t.Errorf("the program made one open, and the trace has %q", calls)
	}
}

var narrowSockets = act("32-bit sockets", func() {
	const socket, marks, addressSize = 3, 4, 32
	var p narrowProgram
	address := func(name string) uint32 {
		listen("dir/" + name)
		return p.text("\x01\x00dir/" + name) // AF_UNIX, and the path
	}
	message := func(name string) uint32 { return p.words(address(name), addressSize, 0, 0, 0, 0, 0, 0) }
	p.call(362, 283, socket, address("connect"), addressSize)
	p.call(369, 290, socket, 0, 0, 0, address("sendto"), addressSize)
	p.call(370, 296, socket, message("sendmsg"), 0)
	p.call(345, 374, socket, message("sendmmsg"), 1, 0)
	cwd := int32(unix.AT_FDCWD)
	p.call(339, 368, marks, unix.FAN_MARK_ADD, unix.FAN_MODIFY, 0, uint32(cwd), p.text("dir/absent"))
	if runtime.GOARCH == "amd64" {
		const socketcall = 102
		p.call(socketcall, 0, 2, p.words(socket, p.text("\x01\x00dir/packed-bind"), addressSize))
		p.call(socketcall, 0, 3, p.words(socket, address("packed-connect"), addressSize))
		p.call(socketcall, 0, 11, p.words(socket, 0, 0, 0, address("packed-sendto"), addressSize))
		p.call(socketcall, 0, 16, p.words(socket, message("packed-sendmsg"), 0))
		p.call(socketcall, 0, 20, p.words(socket, message("packed-sendmmsg"), 1, 0))
	}
	p.run(os.NewFile(uintptr(newSocket()), "socket"), os.NewFile(uintptr(newFanotify()), "marks"))
})

func Test32BitSocketsAndMarks(t *testing.T) {
	tr := play(t, narrowSockets)
	tr.wantContacts(t, "/out/")
	tr.want(t, record.OpWatch, "/out/absent", "ENOENT")
	if runtime.GOARCH == "amd64" {
		tr.want(t, record.OpCreate, "/out/packed-bind", "")
		tr.wantContacts(t, "/out/packed-")
	}
}
