package tracer

// callNumbers holds each traced call's number: native, then for i386.
var callNumbers = [2]map[string]uint32{
	{
		"open": 2, "creat": 85, "openat": 257, "openat2": 437, "open_by_handle_at": 304, "execve": 59,
		"execveat": 322, "getdents": 78, "getdents64": 217, "stat": 4, "lstat": 6, "newfstatat": 262,
		"statx": 332, "statfs": 137, "access": 21, "faccessat": 269, "faccessat2": 439, "readlink": 89,
		"readlinkat": 267, "chdir": 80, "chroot": 161, "name_to_handle_at": 303, "getxattr": 191,
		"lgetxattr": 192, "getxattrat": 464, "listxattr": 194, "llistxattr": 195, "listxattrat": 465,
		"file_getattr": 468, "inotify_add_watch": 254, "mkdir": 83, "mkdirat": 258, "mknod": 133,
		"mknodat": 259, "symlink": 88, "symlinkat": 266, "link": 86, "linkat": 265, "bind": 49,
		"unlink": 87, "unlinkat": 263, "rmdir": 84, "rename": 82, "renameat": 264, "renameat2": 316,
		"truncate": 76, "ftruncate": 77, "fallocate": 285, "chmod": 90, "fchmod": 91, "fchmodat": 268,
		"fchmodat2": 452, "chown": 92, "lchown": 94, "fchown": 93, "fchownat": 260, "utime": 132,
		"utimes": 235, "futimesat": 261, "utimensat": 280, "setxattr": 188, "lsetxattr": 189,
		"fsetxattr": 190, "setxattrat": 463, "removexattr": 197, "lremovexattr": 198, "fremovexattr": 199,
		"removexattrat": 466, "file_setattr": 469, "mount": 165, "open_tree": 428, "open_tree_attr": 467,
		"read": 0, "pread64": 17, "readv": 19, "preadv": 295, "preadv2": 327, "write": 1, "pwrite64": 18,
		"writev": 20, "pwritev": 296, "pwritev2": 328, "mmap": 9, "sendfile": 40, "splice": 275,
		"copy_file_range": 326,
		"connect":         42, "sendto": 44, "sendmsg": 46, "sendmmsg": 307, "fanotify_mark": 301,
	},
	{
		"open": 5, "creat": 8, "openat": 295, "openat2": 437, "open_by_handle_at": 342, "execve": 11,
		"execveat": 358, "getdents": 141, "getdents64": 220, "readdir": 89, "stat": 106, "lstat": 107,
		"stat64": 195, "lstat64": 196, "oldstat": 18, "oldlstat": 84, "fstatat64": 300, "statx": 383,
		"statfs": 99, "statfs64": 268, "access": 33, "faccessat": 307, "faccessat2": 439, "readlink": 85,
		"readlinkat": 305, "chdir": 12, "chroot": 61, "name_to_handle_at": 341, "getxattr": 229,
		"lgetxattr": 230, "getxattrat": 464, "listxattr": 232, "llistxattr": 233, "listxattrat": 465,
		"file_getattr": 468, "inotify_add_watch": 292, "mkdir": 39, "mkdirat": 296, "mknod": 14,
		"mknodat": 297, "symlink": 83, "symlinkat": 304, "link": 9, "linkat": 303, "bind": 361,
		"unlink": 10, "unlinkat": 301, "rmdir": 40, "rename": 38, "renameat": 302, "renameat2": 353,
		"truncate": 92, "truncate64": 193, "ftruncate": 93, "ftruncate64": 194, "fallocate": 324,
		"chmod": 15, "fchmod": 94, "fchmodat": 306, "fchmodat2": 452, "chown": 182, "lchown": 16,
		"fchown": 95, "chown32": 212, "lchown32": 198, "fchown32": 207, "fchownat": 298, "utime": 30,
		"utimes": 271, "futimesat": 299, "utimensat": 320, "utimensat_time64": 412, "setxattr": 226,
		"lsetxattr": 227, "fsetxattr": 228, "setxattrat": 463, "removexattr": 235, "lremovexattr": 236,
		"fremovexattr": 237, "removexattrat": 466, "file_setattr": 469, "mount": 21, "open_tree": 428,
		"open_tree_attr": 467, "read": 3, "pread64": 180, "readv": 145, "preadv": 333, "preadv2": 378,
		"write": 4, "pwrite64": 181, "writev": 146, "pwritev": 334, "pwritev2": 379, "mmap2": 192,
		"sendfile": 187, "sendfile64": 239, "splice": 313, "copy_file_range": 377,
		"connect": 362, "sendto": 369, "sendmsg": 370, "sendmmsg": 345, "fanotify_mark": 339,
	},
}

// stat64Inode is where a 32-bit struct stat64 has its whole inode number.
const stat64Inode = 88
