// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Finding the path of a Unix socket among a call's arguments.
#pragma once
#include "draft.h"

#define AF_UNIX 1

// socket_path returns the path in a socket's address, or NULL if it has none.
// With TRAIT_MESSAGE it also sets size, which the other calls have as an argument.
INLINE const char *socket_path(const void *address, u64 *size, u16 traits, int narrow)
{
	if (traits & TRAIT_MESSAGE) {
		// A struct msghdr begins with a pointer to the address, and its size.
		u32 words[3] = {};
		read_user(words, sizeof(words), address);
		address = (void *)(narrow ? words[0] : words[0] | (u64)words[1] << 32);
		*size = narrow ? words[1] : words[2];
	}
	if (!address)
		return NULL;
	u16 family = 0;
	read_user(&family, sizeof(family), address);
	return family == AF_UNIX ? address + sizeof(family) : NULL;
}

#if defined(__TARGET_ARCH_x86)

// The C library of i386 makes every socket call through socketcall, which takes
// the call's own small number and a pointer to its arguments.
#define SOCKETCALL 102

// direct_call returns the i386 call that does the same as a socketcall, and sets
// its number of arguments. For one that has no path it returns SOCKETCALL.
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
