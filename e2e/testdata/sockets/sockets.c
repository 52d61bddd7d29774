// Tries each way to make a socket, and says which ones worked. It connects to nothing.
#include <linux/io_uring.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int by_ring(int family)
{
	struct io_uring_params params = {0};
	int ring = syscall(SYS_io_uring_setup, 1, &params);
	if (ring < 0)
		return -1;
	char *rings = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *request = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
	*request = (struct io_uring_sqe){.opcode = IORING_OP_SOCKET, .fd = family, .off = SOCK_STREAM};
	*(unsigned *)(rings + params.sq_off.tail) = 1;
	if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0) < 0)
		return -1;
	return ((struct io_uring_cqe *)(rings + params.cq_off.cqes))->res;
}

#ifdef __x86_64__
static int i386_call(int number, long first, long second)
{
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(0) : "memory", "r8", "r9", "r10", "r11");
	return number;
}

static int by_socketcall(int family)
{
	int *args = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	args[0] = family;
	args[1] = SOCK_STREAM;
	return i386_call(102, 1, (long)args);
}
#endif

static void say(const char *way, int result)
{
	printf("%s:%s\n", way, result < 0 ? "refused" : "made");
}

int main(void)
{
	say("unix-socket", socket(AF_UNIX, SOCK_STREAM, 0));
	say("vsock-socket", socket(AF_VSOCK, SOCK_STREAM, 0));
	say("unix-ring", by_ring(AF_UNIX));
	say("vsock-ring", by_ring(AF_VSOCK));
#ifdef __x86_64__
	say("unix-i386", i386_call(359, AF_UNIX, SOCK_STREAM));
	say("vsock-i386", i386_call(359, AF_VSOCK, SOCK_STREAM));
	say("vsock-socketcall", by_socketcall(AF_VSOCK));
#endif
}
