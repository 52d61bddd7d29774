// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Finding a socket's address among a call's arguments.
#pragma once
#include "draft.h"

#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define FAMILY_SIZE 2
#define ADDRESS_MAX 128 // the size of a struct sockaddr_storage
#define BATCH_MAX 1024  // the most messages that one sendmmsg takes

// A struct sockaddr, in the caller's memory unless in_kernel is set.
struct address {
	const void *start;
	u32 size;
	u32 in_kernel;
};

enum address_kind {
	ADDRESS_NONE, // it is absent, or of a family that leads to no other program
	ADDRESS_PATH, // a Unix socket's file
	ADDRESS_OTHER,
};

// message_address returns the address that a struct msghdr begins with.
INLINE struct address message_address(const void *message, int narrow)
{
	u32 words[3] = {};
	read_user(words, sizeof(words), message);
	struct address address = {};
	address.start = (void *)(narrow ? words[0] : words[0] | (u64)words[1] << 32);
	address.size = narrow ? words[1] : words[2];
	return address;
}

INLINE long read_address(void *to, u32 size, struct address *address)
{
	return address->in_kernel ? read_kernel(to, size, address->start) : read_user(to, size, address->start);
}

INLINE enum address_kind kind_of(struct address *address)
{
	struct { u16 family; char first; } head = {};
	if (!address->start || address->size <= FAMILY_SIZE)
		return ADDRESS_NONE;
	read_address(&head, FAMILY_SIZE + 1, address);
	if (head.family == AF_UNIX)
		return head.first ? ADDRESS_PATH : ADDRESS_OTHER;
	return head.family == AF_INET || head.family == AF_INET6 ? ADDRESS_OTHER : ADDRESS_NONE;
}

// put_address adds an address as it is, for the tracer to take apart.
INLINE void put_address(struct draft *d, struct address *address)
{
	u64 size = address->size;
	KEEP(size);
	if (size > ADDRESS_MAX)
		size = ADDRESS_MAX;
	char *to = room(d);
	if (to && !read_address(to, size, address)) {
		d->event.length[PART_TEXT2] = size;
		d->used += size;
	}
}

// send_address reports a call by its address alone.
INLINE void send_address(struct draft *d, u32 call, s64 result, struct address *address)
{
	begin(d, KIND_CALL);
	d->event.call = call;
	d->event.result = result;
	put_address(d, address);
	send(d);
}

struct batch {
	struct draft *draft;
	const void *messages;
	u32 call;
	u32 narrow;
};

static long send_next_address(u32 index, struct batch *batch)
{
	u64 message_size = batch->narrow ? 32 : 64; // that of a struct mmsghdr
	struct address address = message_address(batch->messages + (index + 1) * message_size, batch->narrow);
	if (kind_of(&address) != ADDRESS_NONE)
		send_address(batch->draft, batch->call, 0, &address);
	return 0;
}

// send_batch reports the messages after the first that a sendmmsg has sent.
INLINE void send_batch(struct draft *d, u32 call, s64 sent, const void *messages, int narrow)
{
	struct batch batch = {d, messages, call, narrow};
	if (sent > 1 && sent <= BATCH_MAX)
		loop(sent - 1, send_next_address, &batch, 0);
}

#if defined(__TARGET_ARCH_x86)

// The C library of i386 makes every socket call through socketcall, which takes
// the call's own small number and a pointer to its arguments.
#define SOCKETCALL 102

// direct_call returns the i386 call that does the same as a socketcall, and sets
// its number of arguments. For one that has no address it returns SOCKETCALL.
INLINE u32 direct_call(u32 which, u32 *count)
{
	*count = which == 11 ? 6 : 3;
	switch (which) {
	case 2: return 361;  // bind
	case 3: return 362;  // connect
	case 11: return 369; // sendto
	case 16: return 370; // sendmsg
	case 20: return 345; // sendmmsg
	default: return SOCKETCALL;
	}
}

// unpack_args replaces a socketcall's arguments with those that it points to.
INLINE void unpack_args(u64 *args, u32 count)
{
	u32 packed[6] = {};
	read_user(packed, count * sizeof(u32), (void *)args[2]);
#pragma unroll
	for (int i = 0; i < 6; i++)
		args[i + 1] = packed[i];
}

#endif
