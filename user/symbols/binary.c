// SPDX-License-Identifier: GPL-2.0
/* Finding the very file that was mapped, and its debug file. Either may be anyone's. */
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "util/buffer.h"
#include "util/descriptors.h"
#include "util/names.h"
#include "symbols/binary.h"

#define DEBUG_DIR	"usr/lib/debug"
#define NO_BINARY	((struct binary){ .file.fd = -1, .debug.fd = -1, .root_fd = -1, .low = UINT64_MAX })

int open_regular(int folder, const char *path, int flags, struct stat *st)
{
	int handle = openat(folder, path, O_PATH | O_CLOEXEC | flags), fd = -1;
	char *name = xasprintf("/proc/self/fd/%d", handle);

	if (handle >= 0 && !fstat(handle, st) && S_ISREG(st->st_mode))
		fd = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close_fd(&handle);
	free(name);
	return fd;
}

bool elf_file_is_unchanged(const struct elf_file *file)
{
	struct stat now;

	return !fstat(file->fd, &now) && now.st_size == file->stat.st_size &&
	       from_timespec(now.st_mtim) == from_timespec(file->stat.st_mtim);
}

/* libelf makes room for each section at once, and only a relocatable file needs more than 16 bits. */
static bool has_few_sections(const struct elf_file *file)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	bool is_wide;

	if (pread(file->fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	is_wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	if ((is_wide ? header.wide.e_phnum : header.narrow.e_phnum) == PN_XNUM)
		return false;
	if (is_wide ? header.wide.e_shnum : header.narrow.e_shnum)
		return true;
	return !(is_wide ? header.wide.e_shoff : header.narrow.e_shoff);
}

/* Without sections, libelf may read all of the file. */
static bool tables_fit(Elf *elf, const struct elf_file *file)
{
	u64 size = elf_nextscn(elf, NULL) ? 0 : file->stat.st_size;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header))
			return false;
		if (header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOBITS)
			size += header.sh_flags & SHF_COMPRESSED ? MAX_ELF_BYTES :
								   MIN(header.sh_size, MAX_ELF_BYTES);
	}
	return size < MAX_ELF_BYTES;
}

Elf *elf_file_begin(const struct elf_file *file)
{
	Elf *elf;

	if (file->fd < 0 || !has_few_sections(file))
		return NULL;
	elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (elf_kind(elf) == ELF_K_ELF && tables_fit(elf, file))
		return elf;
	elf_end(elf);
	return NULL;
}

static const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS || elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (!strcmp(section_name(elf, section, header), name))
			return header->sh_size < MAX_ELF_BYTES ? section : NULL;
	return NULL;
}

/* In the older form of compression, a section begins with "ZLIB" and its size. */
static u64 unpacked_size(Elf_Scn *section, const GElf_Shdr *header, const char *name)
{
	const Elf_Data *data = skip_prefix(name, ".z") ? elf_rawdata(section, NULL) : NULL;
	GElf_Chdr packed;
	u64 size;

	if (header->sh_flags & SHF_COMPRESSED && gelf_getchdr(section, &packed))
		return packed.ch_size;
	if (!data || data->d_size < strlen("ZLIB") + sizeof(size))
		return 0;
	memcpy(&size, (const char *)data->d_buf + strlen("ZLIB"), sizeof(size));
	return be64toh(size);
}

/* libdw unpacks each section that it knows. Where variables are kept may be a third of that. */
static bool hide_unused(Elf_Scn *section, GElf_Shdr *header, const char *name)
{
	if (!strstr(name, "debug_loc") && !strstr(name, "debug_mac") && !strstr(name, "debug_pub"))
		return false;
	header->sh_type = SHT_NOBITS;
	return gelf_update_shdr(section, header);
}

/* libdw reads a last string that has no end beyond its section. The data is our own copy. */
static void end_strings(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = section_name(elf, section, &header);
		Elf_Data *data = strstr(name, "debug") && strstr(name, "_str") && !strstr(name, "_offsets") ?
				 elf_getdata(section, NULL) : NULL;

		if (data && data->d_buf && data->d_size)
			((char *)data->d_buf)[data->d_size - 1] = '\0';
	}
}

Dwarf *elf_begin_dwarf(Elf *elf)
{
	GElf_Shdr header;
	Dwarf *dwarf;
	u64 size = 0;

	for (Elf_Scn *section = NULL; elf && size < MAX_ELF_BYTES && (section = elf_nextscn(elf, section));) {
		const char *name = section_name(elf, section, &header);

		if (!strstr(name, "debug") || hide_unused(section, &header, name))
			continue;
		size += MIN(header.sh_size, MAX_ELF_BYTES);
		if (size < MAX_ELF_BYTES)
			size += MIN(unpacked_size(section, &header, name), MAX_ELF_BYTES);
	}
	dwarf = size && size < MAX_ELF_BYTES ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	if (dwarf)
		end_strings(elf);
	return dwarf;
}

static bool has_build_id(Elf *elf, const void *id, ssize_t size)
{
	const void *own;

	return elf && dwelf_elf_gnu_build_id(elf, &own) == size && !memcmp(own, id, size);
}

/* An inode may have been used again, or written to, since it was mapped. */
static bool is_mapped(const struct mapping *mapping, const struct stat *st, Elf *elf)
{
	u64 modified = from_timespec(st->st_mtim);

	if (mapping->id.build_id_size)
		return has_build_id(elf, mapping->id.build_id, mapping->id.build_id_size);
	return st->st_ino == mapping->id.inode &&
	       (!mapping->wall || modified <= mapping->wall || modified > clock_ns(CLOCK_REALTIME));
}

static Elf *open_mapped(struct binary *binary, const struct mapping *mapping)
{
	struct names paths = {};
	Elf *elf = NULL;

	names_take(&paths, xasprintf("/proc/%d/root%s", mapping->in_proc, mapping->path));
	names_take(&paths, xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->in_proc,
				     mapping->start, mapping->end));
	names_take(&paths, xasprintf("/proc/%d/exe", mapping->in_proc));
	names_take(&paths, xasprintf("/proc/%d/root%s", mapping->parent_in_proc, mapping->path));
	names_add(&paths, mapping->path);
	binary->lack = LACK_GONE;
	for (int i = 0; !elf && i < paths.nr; i++) {
		binary->file.fd = open_regular(AT_FDCWD, paths.list[i], 0, &binary->file.stat);
		elf = elf_file_begin(&binary->file);
		if (!elf && binary->file.fd >= 0)
			binary->lack = LACK_DAMAGED;
		if (elf && is_mapped(mapping, &binary->file.stat, elf))
			break;
		elf_end(elf);
		elf = NULL;
		close_fd(&binary->file.fd);
	}
	names_free(&paths);
	return elf;
}

static void read_segments(struct binary *binary, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		binary->low = MIN(binary->low, header.p_vaddr);
		binary->high = MAX(binary->high, header.p_vaddr + header.p_memsz);
		if (!(header.p_flags & PF_X))
			continue;
		binary->code = xgrow(binary->code, binary->nr_code, sizeof(*binary->code));
		binary->code[binary->nr_code++] = (struct segment){ header.p_offset, header.p_filesz,
								    header.p_vaddr };
	}
}

/* A mapping begins at a page, which may be before its segment does. */
bool binary_address(const struct binary *binary, u64 offset, u64 *address)
{
	u64 page = getpagesize();

	for (int i = 0; i < binary->nr_code; i++) {
		const struct segment *code = &binary->code[i];

		*address = offset - code->offset + code->address;
		if (offset >= code->offset / page * page && offset < code->offset + code->size)
			return true;
	}
	return false;
}

static void add_by_build_id(struct names *paths, const unsigned char *id, ssize_t size)
{
	struct buf path = {};

	if (size < 2 || size > NAME_MAX)
		return;
	buf_text(&path, DEBUG_DIR "/.build-id/");
	for (ssize_t i = 0; i < size; i++)
		buf_printf(&path, "%02x%s", id[i], i ? "" : "/");
	buf_text(&path, ".debug");
	names_take(paths, (char *)buf_string(&path));
}

/* The first of the @paths, below the process's root or ours, that has the build id if there is one. */
static Elf *open_first(struct elf_file *file, int root_fd, const struct names *paths, const void *id,
		       ssize_t size)
{
	for (int i = 0; i < 2 * paths->nr; i++) {
		char *path = xasprintf("%s/%s", i % 2 ? "" : ".", paths->list[i / 2]);
		Elf *elf;

		file->fd = open_regular(root_fd, path, 0, &file->stat);
		free(path);
		elf = elf_file_begin(file);
		if (elf && (size <= 0 || has_build_id(elf, id, size)))
			return elf;
		elf_end(elf);
		close_fd(&file->fd);
	}
	return NULL;
}

/* These are the places in which gdb looks. */
static void open_debug(struct binary *binary, Elf *elf)
{
	GElf_Shdr header;
	const char *link = elf_find_section(elf, ".gnu_debuglink", &header) ?
			   dwelf_elf_gnu_debuglink(elf, &binary->crc) : NULL;
	const void *id = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
	struct names paths = {};

	if (elf_find_section(elf, ".debug_info", &header))
		return;
	add_by_build_id(&paths, id, size);
	if (link && !strchr(link, '/')) {
		names_take(&paths, xasprintf(DEBUG_DIR "%s/%s", binary->folder, link));
		names_take(&paths, xasprintf("%s/.debug/%s", binary->folder, link));
		names_take(&paths, xasprintf("%s/%s", binary->folder, link));
	}
	binary->needs_crc = size <= 0;
	elf_end(open_first(&binary->debug, binary->root_fd, &paths, id, size));
	names_free(&paths);
}

static void describe(struct binary *binary, Elf *elf)
{
	if (!elf)
		return;
	binary->lack = NULL;
	read_segments(binary, elf);
	open_debug(binary, elf);
	elf_end(elf);
}

static int open_root(int in_proc)
{
	char *path = xasprintf("/proc/%d/root", in_proc);
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	free(path);
	return fd;
}

void binary_open(struct binary *binary, const struct mapping *mapping)
{
	*binary = NO_BINARY;
	elf_version(EV_CURRENT);
	binary->folder = xstrndup(mapping->path, strrchr(mapping->path, '/') - mapping->path);
	binary->root_fd = open_root(mapping->in_proc);
	if (binary->root_fd < 0)
		binary->root_fd = open_root(mapping->parent_in_proc);
	describe(binary, open_mapped(binary, mapping));
}

/* Every process of our own kind has the same one. Its table of sections comes last. */
void binary_open_vdso(struct binary *binary)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_file *file = &binary->file;

	*binary = NO_BINARY;
	elf_version(EV_CURRENT);
	binary->folder = xstrdup("");
	binary->lack = LACK_GONE;
	file->fd = memfd_create("vdso", MFD_CLOEXEC);
	if (image &&
	    !write_all(file->fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) &&
	    !fstat(file->fd, &file->stat))
		describe(binary, elf_file_begin(file));
}

void binary_close(struct binary *binary)
{
	close_fd(&binary->file.fd);
	close_fd(&binary->debug.fd);
	close_fd(&binary->root_fd);
	free(binary->folder);
	free(binary->code);
	*binary = NO_BINARY;
}

static bool has_crc(const struct elf_file *file, u32 wanted)
{
	unsigned char block[64 * 1024];
	unsigned long crc = 0;
	ssize_t len;

	for (off_t at = 0; at < (off_t)MAX_ELF_BYTES && (len = pread(file->fd, block, sizeof(block), at)) > 0;
	     at += len)
		crc = crc32(crc, block, len);
	return crc == wanted;
}

Elf *binary_begin_debug(const struct binary *binary)
{
	return binary->needs_crc && !has_crc(&binary->debug, binary->crc) ? NULL :
									    elf_file_begin(&binary->debug);
}

Elf *binary_begin_alt(const struct binary *binary, Dwarf *dwarf, struct elf_file *file)
{
	struct names paths = {};
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
	Elf *elf;

	if (size <= 0)
		return NULL;
	add_by_build_id(&paths, id, size);
	names_take(&paths, xasprintf("%s/%s", *name == '/' ? "" : binary->folder, name));
	elf = open_first(file, binary->root_fd, &paths, id, size);
	names_free(&paths);
	return elf;
}
