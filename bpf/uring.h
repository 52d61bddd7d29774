// SPDX-License-Identifier: MIT OR GPL-2.0-only
// File and socket operations made through io_uring, which pass no system call of their own.
#pragma once
#include "draft.h"
#include "socket.h"

enum {
	OP_READV = 1, OP_WRITEV = 2, OP_READ_FIXED = 4, OP_WRITE_FIXED = 5,
	OP_OPENAT = 18, OP_STATX = 21, OP_READ = 22, OP_WRITE = 23, OP_OPENAT2 = 28,
	OP_RENAMEAT = 35, OP_UNLINKAT = 36, OP_MKDIRAT = 37, OP_SYMLINKAT = 38, OP_LINKAT = 39,
	OP_FSETXATTR = 41, OP_SETXATTR = 42, OP_GETXATTR = 44, OP_FTRUNCATE = 55,
	OP_READV_FIXED = 60, OP_WRITEV_FIXED = 61,
	OP_SENDMSG = 9, OP_CONNECT = 16, OP_SEND = 26, OP_SEND_ZC = 47, OP_SENDMSG_ZC = 48,
};

#define BIT(op) (1ULL << (op))
#define OPENS (BIT(OP_OPENAT) | BIT(OP_OPENAT2))
#define BY_NAME (OPENS | BIT(OP_STATX) | BIT(OP_RENAMEAT) | BIT(OP_UNLINKAT) | BIT(OP_MKDIRAT) | \
	BIT(OP_SYMLINKAT) | BIT(OP_LINKAT) | BIT(OP_SETXATTR) | BIT(OP_GETXATTR))
#define MOVES_DATA (BIT(OP_READV) | BIT(OP_WRITEV) | BIT(OP_READ_FIXED) | BIT(OP_WRITE_FIXED) | \
	BIT(OP_READ) | BIT(OP_WRITE) | BIT(OP_READV_FIXED) | BIT(OP_WRITEV_FIXED))
#define BY_FILE (MOVES_DATA | BIT(OP_FSETXATTR) | BIT(OP_FTRUNCATE))
#define MESSAGES (BIT(OP_SENDMSG) | BIT(OP_SENDMSG_ZC))
#define BY_ADDRESS (MESSAGES | BIT(OP_CONNECT) | BIT(OP_SEND) | BIT(OP_SEND_ZC))
#define REQ_F_CQE_SKIP 64

#define NAME_AT(type, field) \
	(HAS_FIELD(struct type, field) ? OFFSET(struct type, field) : OFFSET(struct type##___wrapped, field))
#define FIELD(type, field) READ(((struct type *)req)->field)

INLINE int is_one_of(u8 opcode, u64 set)
{
	return opcode < 64 && (set >> opcode & 1);
}

INLINE char put_name(struct draft *d, enum part part, struct io_kiocb *req, u32 offset)
{
	struct filename *name = NULL;
	read_kernel(&name, sizeof(name), (void *)req + offset);
	return name ? put_text(d, part, READ(name->name), 0) : 0;
}

INLINE struct address request_address(struct io_kiocb *req, u8 opcode, struct task_struct *task)
{
	struct address address = {};
	if (opcode == OP_CONNECT) {
		address.start = FIELD(io_connect, addr);
		address.size = FIELD(io_connect, addr_len);
	} else if (!HAS_FIELD(struct io_sr_msg, addr)) {
		// A newer kernel has copied the address by now, and keeps only its copy.
		struct io_async_msghdr *copy = READ(req->async_data);
		address.start = READ(copy->msg.msg_name);
		address.size = READ(copy->msg.msg_namelen);
		address.in_kernel = 1;
	} else if (is_one_of(opcode, MESSAGES)) {
		address = message_address(FIELD(io_sr_msg, umsg), is_32_bit(task));
	} else {
		address.start = FIELD(io_sr_msg, addr);
		address.size = FIELD(io_sr_msg, addr_len);
	}
	return address;
}

// The names are freed when the request runs, so they are taken at submission.
SEC("raw_tp/io_uring_submit_req")
int on_submit(u64 *args)
{
	struct io_kiocb *req = (void *)args[0];
	u8 opcode = READ(req->opcode);
	if (!is_one_of(opcode, BY_NAME | BY_ADDRESS))
		return 0;
	struct task_struct *task = current_task();
	struct draft *d = draft_for(DRAFT_SUBMIT, task);
	if (!d)
		return 0;
	begin(d, KIND_SUBMIT);
	d->event.call = opcode;
	d->event.request = (u64)req;
	u32 flags = 0; // the field grew to 64 bits, and the low ones come first
	read_kernel(&flags, sizeof(flags), (void *)req + OFFSET(struct io_kiocb, flags));
	if (flags & REQ_F_CQE_SKIP)
		d->event.seen |= FLAG_SILENT;

	if (is_one_of(opcode, BY_ADDRESS)) {
		struct address address = request_address(req, opcode, task);
		enum address_kind kind = kind_of(&address);
		if (kind == ADDRESS_NONE)
			return 0;
		if (kind == ADDRESS_PATH) {
			d->event.flags = address.size;
			char first = put_text(d, PART_TEXT1, address.start + FAMILY_SIZE, !address.in_kernel);
			put_base(d, PART_BASE1, task, AT_FDCWD, first);
		} else {
			put_address(d, &address);
		}
		send(d);
		return 0;
	}

	s32 fd1 = AT_FDCWD, fd2 = AT_FDCWD;
	u32 name1, name2 = 0;
	if (is_one_of(opcode, OPENS)) {
		fd1 = FIELD(io_open, dfd);
		name1 = NAME_AT(io_open, filename);
		d->event.flags = FIELD(io_open, how.flags);
		d->event.resolve = FIELD(io_open, how.resolve);
	} else if (opcode == OP_STATX) {
		fd1 = FIELD(io_statx, dfd);
		name1 = NAME_AT(io_statx, filename);
		d->event.flags = FIELD(io_statx, flags);
	} else if (opcode == OP_UNLINKAT) {
		fd1 = FIELD(io_unlink, dfd);
		name1 = NAME_AT(io_unlink, filename);
	} else if (opcode == OP_MKDIRAT) {
		fd1 = FIELD(io_mkdir, dfd);
		name1 = NAME_AT(io_mkdir, filename);
	} else if (opcode == OP_RENAMEAT) {
		fd1 = FIELD(io_rename, old_dfd);
		fd2 = FIELD(io_rename, new_dfd);
		name1 = NAME_AT(io_rename, oldpath);
		name2 = NAME_AT(io_rename, newpath);
		d->event.flags = FIELD(io_rename, flags);
	} else if (opcode == OP_LINKAT || opcode == OP_SYMLINKAT) {
		if (opcode == OP_LINKAT) {
			fd1 = FIELD(io_link, old_dfd);
			d->event.flags = FIELD(io_link, flags);
		}
		fd2 = FIELD(io_link, new_dfd);
		name1 = NAME_AT(io_link, oldpath);
		name2 = NAME_AT(io_link, newpath);
	} else {
		name1 = NAME_AT(io_xattr, filename);
	}
	char first = put_name(d, PART_TEXT1, req, name1);
	put_base(d, PART_BASE1, task, fd1, d->event.resolve & RESOLVE_IN_ROOT ? 0 : first);
	if (name2)
		put_base(d, PART_BASE2, task, fd2, put_name(d, PART_TEXT2, req, name2));
	send(d);
	return 0;
}

// This runs in the submitter or in one of its workers, which share its files.
SEC("raw_tp/io_uring_complete")
int on_complete(u64 *args)
{
	struct io_kiocb *req = (void *)args[1];
	if (!req)
		return 0;
	u8 opcode = READ(req->opcode);
	if (!is_one_of(opcode, BY_NAME | BY_ADDRESS | BY_FILE))
		return 0;
	struct task_struct *task = current_task();
	struct draft *d = draft_for(DRAFT_COMPLETE, task);
	if (!d)
		return 0;
	s32 result = READ(req->cqe.res);
	struct file *file = NULL;
	if (is_one_of(opcode, BY_FILE))
		file = READ(req->file);
	if (is_one_of(opcode, MOVES_DATA) && (result <= 0 || !followed_inode(file, d->event.scope)))
		return 0;
	begin(d, KIND_COMPLETE);
	d->event.call = opcode;
	d->event.request = (u64)req;
	d->event.result = result;
	// A direct descriptor is not in the file table: the tracer resolves its name.
	if (is_one_of(opcode, OPENS) && result >= 0 && !FIELD(io_open, file_slot))
		file = file_of(task, result);
	if (file)
		put_file(d, file);
	send(d);
	return 0;
}
