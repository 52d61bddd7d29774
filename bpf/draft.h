// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Putting an event together: scope, strings and resolved paths.
#pragma once
#include "event.h"

#define AT_FDCWD -100
#define FMODE_CREATED 0x100000
#define S_IFMT 0170000
#define S_IFDIR 0040000
#define S_IFREG 0100000
#define RESOLVE_IN_ROOT 0x10
#define NAME_MAX 256
#define SHORT_NAME 32 // every name has this much room

struct search {
	u64 numbers; // the address of a struct pid's number in each namespace
	struct pid_namespace *ns;
	u32 scope;
};

// Linux 6.1's verifier refuses the loop that clang would make of this.
static long try_level(u32 index, struct search *search)
{
	struct upid *upid = (void *)(search->numbers + (index + 1) * SIZE(struct upid));
	struct pid_namespace *ns = READ(upid->ns);
	u32 scope = READ(ns->ns.inum);
	if (!map_lookup(&scopes, &scope))
		return 0;
	search->scope = scope;
	search->ns = READ(upid->nr) == 1 ? NULL : ns;
	return 1;
}

// draft_for returns a program's draft if task is in a watched PID namespace, at
// any depth. Its first process is the sandbox's own init and is left out.
INLINE struct draft *draft_for(u32 slot, struct task_struct *task)
{
	struct task_struct *leader = task->group_leader;
	struct pid *pid = leader->thread_pid;
	u32 level = pid->level;
	struct draft *d = level ? map_lookup(&drafts, &slot) : NULL;
	if (!d || (d->event.tgid == task->tgid && d->started == leader->start_time))
		return d;

	struct search search = {};
	read_kernel(&search.numbers, sizeof(search.numbers), &pid); // a plain number allows arithmetic
	search.numbers += OFFSET(struct pid, numbers);
	loop(level, try_level, &search, 0);
	struct pid_namespace *ns = search.ns;
	if (!ns)
		return NULL;
	struct task_struct *init = READ(ns->child_reaper);
	struct fs_struct *fs = READ(init->fs);
	struct dentry *top = READ(fs->root.dentry);
	d->top = top;
	d->top_sb = READ(top->d_sb);
	d->started = leader->start_time;
	d->event.tgid = task->tgid;
	d->event.scope = search.scope;
	return d;
}

INLINE void begin(struct draft *d, enum kind kind)
{
	u32 scope = d->event.scope, tgid = d->event.tgid;
	__builtin_memset(&d->event, 0, sizeof(d->event));
	d->used = 0;
	d->event.time = monotonic_ns();
	d->event.kind = kind;
	d->event.scope = scope;
	d->event.tgid = tgid;
}

INLINE void lose(u32 scope)
{
	u64 *lost = map_lookup(&scopes, &scope);
	if (lost)
		__sync_fetch_and_add(lost, 1);
}

INLINE void send(struct draft *d)
{
	u64 size = d->used;
	KEEP(size);
	if (size > DATA_MAX + TEXT_MAX)
		size = DATA_MAX + TEXT_MAX;
	size += sizeof(d->event);
	u64 wake = RING_NO_WAKEUP;
	if ((d->unannounced += size) >= wake_bytes) {
		d->unannounced = 0;
		wake = RING_FORCE_WAKEUP;
	}
	if (ring_output(&events, &d->event, size, wake))
		lose(d->event.scope);
}

// room returns where the next part goes, with TEXT_MAX bytes free, or NULL.
INLINE char *room(struct draft *d)
{
	u64 used = d->used;
	KEEP(used);
	if (used >= DATA_MAX) {
		d->event.seen |= FLAG_TRUNCATED;
		return NULL;
	}
	return d->data + used;
}

// put_text adds a string and returns its first character.
INLINE char put_text(struct draft *d, enum part part, const void *text, int user)
{
	char *to = room(d);
	if (!to || !text)
		return 0;
	long n = user ? read_user_str(to, TEXT_MAX, text) : read_kernel_str(to, TEXT_MAX, text);
	if (n <= 0) {
		d->event.seen |= FLAG_UNREADABLE;
		return 0;
	}
	d->event.length[part] = n - 1;
	d->used += n - 1;
	return to[0];
}

// copy_name returns the size of the dentry's name, with its NUL.
INLINE long copy_name(char *to, struct dentry *dentry)
{
	const unsigned char *name = READ(dentry->d_name.name);
	if (direct_loads) {
		u64 *words = WINDOW(name), length = READ(dentry->d_name.len);
		KEEP(length);
		if (length < SHORT_NAME) {
#pragma unroll
			for (int i = 0; i < SHORT_NAME / 8; i++)
				((u64 *)to)[i] = words[i];
			if (!to[length]) // or else it is being renamed
				return length + 1;
		}
	}
	return read_kernel_str(to, NAME_MAX, name);
}

struct walk { struct draft *draft; };

static long climb(u32 index, struct walk *walk)
{
	struct draft *d = walk->draft;
	struct dentry *dentry = d->dentry;
	if (dentry == d->top)
		goto arrived;
	struct dentry *parent = READ(dentry->d_parent);
	struct mount *mount = d->mount;
	if (mount && dentry == READ(mount->mnt.mnt_root)) {
		struct mount *above = READ(mount->mnt_parent);
		if (above == mount)
			goto arrived;
		dentry = READ(mount->mnt_mountpoint);
		d->dentry = dentry;
		d->mount = READ(dentry->d_sb) == d->top_sb ? NULL : above;
		return 0;
	}
	if (parent == dentry) {
		d->arrived = 2; // a pipe, a socket or a memfd: it has no path
		return 1;
	}
	char *to = room(d);
	if (!to)
		return 1;
	long n = copy_name(to, dentry);
	if (n <= 0)
		return 1;
	d->used += n;
	d->dentry = parent;
	return 0;
arrived:
	d->arrived = 1;
	return 1;
}

// put_path adds the path of a file as the sandbox's root sees it. On the root's
// own file system mounts are ignored, so that a bind mount hides nothing.
INLINE void put_path(struct draft *d, enum part part, struct path *path)
{
	u32 start = d->used;
	struct dentry *dentry = READ(path->dentry);
	d->dentry = dentry;
	d->mount = NULL;
	if (READ(dentry->d_sb) != d->top_sb)
		d->mount = (void *)READ(path->mnt) - OFFSET(struct mount, mnt);
	d->arrived = 0;
	struct walk walk = {d};
	loop(DATA_MAX, climb, &walk, 0);
	if (!d->arrived)
		d->event.seen |= FLAG_TRUNCATED;
	// One more NUL tells the root, which has no names, from no path at all.
	char *to = room(d);
	if (to && d->arrived != 2) {
		*to = 0;
		d->used++;
	}
	d->event.length[part] = d->used - start;
}

INLINE struct file *file_of(struct task_struct *task, s32 fd)
{
	struct fdtable *table = task->files->fdt;
	if (fd < 0 || (u32)fd >= table->max_fds)
		return NULL;
	struct file **files = table->fd;
	return READ(files[fd]);
}

// put_base adds the folder that a path with this first character starts from.
INLINE void put_base(struct draft *d, enum part part, struct task_struct *task, s32 fd, char first)
{
	struct fs_struct *fs = task->fs;
	struct path *path = &fs->pwd;
	if (first == '/') {
		path = &fs->root;
	} else if (fd != AT_FDCWD) {
		struct file *file = file_of(task, fd);
		if (!file) {
			d->event.seen |= FLAG_NO_FILE;
			return;
		}
		path = &file->f_path;
	}
	put_path(d, part, path);
}

// own_link measures a leading /proc/self/cwd or /proc/self/fd/N, and sets fd to
// what it stands for. Only the kernel can tell that, and only now.
INLINE u8 own_link(const char *s, s32 *fd)
{
	const char self[] = "/proc/self/";
#pragma unroll
	for (int i = 0; i < sizeof(self) - 1; i++)
		if (s[i] != self[i])
			return 0;
	if (s[11] == 'c' && s[12] == 'w' && s[13] == 'd' && (!s[14] || s[14] == '/')) {
		*fd = AT_FDCWD;
		return 14;
	}
	if (s[11] != 'f' || s[12] != 'd' || s[13] != '/')
		return 0;
	u32 number = 0, end = 14;
	char after = s[14];
#pragma unroll
	for (int i = 14; i < 21; i++) {
		if (end == i && s[i] >= '0' && s[i] <= '9') {
			number = number * 10 + s[i] - '0';
			after = s[i + 1];
			end++;
		}
	}
	if (end == 14 || (after && after != '/'))
		return 0;
	*fd = number;
	return end;
}

// put_operand adds a system call's first or second path, and where it starts.
INLINE void put_operand(struct draft *d, int n, struct task_struct *task, s32 fd, const char *text)
{
	const char *copy = room(d);
	char first = put_text(d, PART_TEXT1 + 2 * n, text, 1);
	if (d->event.resolve & RESOLVE_IN_ROOT)
		first = 0;
	if (first == '/' && copy && (d->event.skip[n] = own_link(copy, &fd)))
		first = 0;
	put_base(d, PART_BASE1 + 2 * n, task, fd, first);
}

// put_file adds a file that was just opened or run.
INLINE void put_file(struct draft *d, struct file *file)
{
	if (!file) {
		d->event.seen |= FLAG_NO_FILE;
		return;
	}
	struct inode *inode = READ(file->f_inode);
	d->event.inode[0] = READ(inode->i_ino);
	if ((READ(inode->i_mode) & S_IFMT) == S_IFDIR)
		d->event.seen |= FLAG_DIRECTORY;
	if (READ(file->f_mode) & FMODE_CREATED)
		d->event.seen |= FLAG_CREATED;
	put_path(d, PART_FILE, &file->f_path);
}

// followed_inode returns the inode of a followed file, or 0.
INLINE u64 followed_inode(struct file *file, u32 scope)
{
	if (!file)
		return 0;
	struct inode *inode = READ(file->f_inode);
	struct followed_key key = {scope, READ(inode->i_ino)};
	u32 word = key.inode / 64 % HINT_WORDS;
	u64 *hint = map_lookup(&hints, &word);
	if (!hint || !(*hint >> key.inode % 64 & 1))
		return 0;
	if (!map_lookup(&followed, &key) || (READ(inode->i_mode) & S_IFMT) != S_IFREG)
		return 0;
	return key.inode;
}
