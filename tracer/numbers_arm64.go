package tracer

// callNumbers holds each traced call's number: native, then for 32-bit Arm.
var callNumbers = [2]map[string]uint32{
	{
		"openat": 56, "openat2": 437, "open_by_handle_at": 265, "execve": 221, "execveat": 281,
		"getdents64": 61, "newfstatat": 79, "statx": 291, "statfs": 43, "faccessat": 48, "faccessat2": 439,
		"readlinkat": 78, "chdir": 49, "chroot": 51, "name_to_handle_at": 264, "getxattr": 8,
		"lgetxattr": 9, "getxattrat": 464, "listxattr": 11, "llistxattr": 12, "listxattrat": 465,
		"file_getattr": 468, "inotify_add_watch": 27, "mkdirat": 34, "mknodat": 33, "symlinkat": 36,
		"linkat": 37, "bind": 200, "unlinkat": 35, "renameat": 38, "renameat2": 276, "truncate": 45,
		"ftruncate": 46, "fallocate": 47, "fchmod": 52, "fchmodat": 53, "fchmodat2": 452, "fchown": 55,
		"fchownat": 54, "utimensat": 88, "setxattr": 5, "lsetxattr": 6, "fsetxattr": 7, "setxattrat": 463,
		"removexattr": 14, "lremovexattr": 15, "fremovexattr": 16, "removexattrat": 466,
		"file_setattr": 469, "mount": 40, "open_tree": 428, "open_tree_attr": 467, "read": 63,
		"pread64": 67, "readv": 65, "preadv": 69, "preadv2": 286, "write": 64, "pwrite64": 68,
		"writev": 66, "pwritev": 70, "pwritev2": 287, "mmap": 222, "sendfile": 71, "splice": 76,
		"copy_file_range": 285,
		"connect":         203, "sendto": 206, "sendmsg": 211, "sendmmsg": 269, "fanotify_mark": 263,
	},
	{
		"open": 5, "creat": 8, "openat": 322, "openat2": 437, "open_by_handle_at": 371, "execve": 11,
		"execveat": 387, "getdents": 141, "getdents64": 217, "stat": 106, "lstat": 107, "stat64": 195,
		"lstat64": 196, "fstatat64": 327, "statx": 397, "statfs": 99, "statfs64": 266, "access": 33,
		"faccessat": 334, "faccessat2": 439, "readlink": 85, "readlinkat": 332, "chdir": 12, "chroot": 61,
		"name_to_handle_at": 370, "getxattr": 229, "lgetxattr": 230, "getxattrat": 464, "listxattr": 232,
		"llistxattr": 233, "listxattrat": 465, "file_getattr": 468, "inotify_add_watch": 317, "mkdir": 39,
		"mkdirat": 323, "mknod": 14, "mknodat": 324, "symlink": 83, "symlinkat": 331, "link": 9,
		"linkat": 330, "bind": 282, "unlink": 10, "unlinkat": 328, "rmdir": 40, "rename": 38,
		"renameat": 329, "renameat2": 382, "truncate": 92, "truncate64": 193, "ftruncate": 93,
		"ftruncate64": 194, "fallocate": 352, "chmod": 15, "fchmod": 94, "fchmodat": 333, "fchmodat2": 452,
		"chown": 182, "lchown": 16, "fchown": 95, "chown32": 212, "lchown32": 198, "fchown32": 207,
		"fchownat": 325, "utimes": 269, "futimesat": 326, "utimensat": 348, "utimensat_time64": 412,
		"setxattr": 226, "lsetxattr": 227, "fsetxattr": 228, "setxattrat": 463, "removexattr": 235,
		"lremovexattr": 236, "fremovexattr": 237, "removexattrat": 466, "file_setattr": 469, "mount": 21,
		"open_tree": 428, "open_tree_attr": 467, "read": 3, "pread64": 180, "readv": 145, "preadv": 361,
		"preadv2": 392, "write": 4, "pwrite64": 181, "writev": 146, "pwritev": 362, "pwritev2": 393,
		"mmap2": 192, "sendfile": 187, "sendfile64": 239, "splice": 340, "copy_file_range": 391,
		"connect": 283, "sendto": 290, "sendmsg": 296, "sendmmsg": 374, "fanotify_mark": 368,
	},
}

// stat64Inode is where a 32-bit struct stat64 has its whole inode number.
const stat64Inode = 96
