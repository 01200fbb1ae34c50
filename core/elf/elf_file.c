#include "elf/elf_file.h"

#include "util/file.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_INDEX_MASK = 0x7fff };

struct reader {
    struct arena *arena;
    Elf *elf;
    Elf_Data *dynamic, *symbols, *symbol_versions, *version_needs, *version_definitions;
    const char *names; // our copy of the dynamic string table
    size_t names_size;
    VECTOR(struct version_need)
    versions; // by version index; a version that this file defines has no library
    struct elf_file *file;
};

static void elf_cleanup(Elf **elf)
{
    elf_end(*elf);
}

static Elf *elf_from(int fd)
{
    elf_version(EV_CURRENT);
    return fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
}

// Without O_NONBLOCK, a named pipe in a package would stop us for ever.
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static const char *name_at(const struct reader *reader, size_t offset)
{
    return offset < reader->names_size ? reader->names + offset : "";
}

static void copy_names(struct reader *reader, size_t section)
{
    const Elf_Data *data = elf_getdata(elf_getscn(reader->elf, section), NULL);
    if (!data || !data->d_buf)
        return;
    reader->names = memcpy(arena_alloc(reader->arena, data->d_size + 1), data->d_buf, data->d_size);
    reader->names_size = data->d_size;
}

static void find_sections(struct reader *reader)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_DYNAMIC) {
            reader->dynamic = elf_getdata(section, NULL);
            copy_names(reader, header.sh_link);
        } else if (header.sh_type == SHT_DYNSYM) {
            reader->symbols = elf_getdata(section, NULL);
        } else if (header.sh_type == SHT_GNU_versym) {
            reader->symbol_versions = elf_getdata(section, NULL);
        } else if (header.sh_type == SHT_GNU_verneed) {
            reader->version_needs = elf_getdata(section, NULL);
        } else if (header.sh_type == SHT_GNU_verdef) {
            reader->version_definitions = elf_getdata(section, NULL);
        }
    }
}

// An empty entry means the working directory, so it is kept. An empty text has no entries.
static strings split_search_path(struct arena *arena, const char *text)
{
    strings folders = {0};
    for (bool more = *text; more;) {
        size_t length = strcspn(text, ":");
        PUSH(arena, folders, text_slice(arena, text, length));
        more = text[length];
        text += length + 1;
    }
    return folders;
}

static void read_dynamic(const struct reader *reader)
{
    struct elf_file *file = reader->file;
    bool has_runpath = false, has_hash = false, has_gnu_hash = false;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(reader->dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        GElf_Xword value = entry.d_un.d_val;
        if (entry.d_tag == DT_SONAME)
            file->soname = name_at(reader, value);
        else if (entry.d_tag == DT_NEEDED)
            PUSH(reader->arena, file->needed, name_at(reader, value));
        else if (entry.d_tag == DT_RUNPATH)
            file->runpath = split_search_path(reader->arena, name_at(reader, value));
        else if (entry.d_tag == DT_RPATH)
            file->rpath = split_search_path(reader->arena, name_at(reader, value));
        has_runpath |= entry.d_tag == DT_RUNPATH;
        has_hash |= entry.d_tag == DT_HASH;
        has_gnu_hash |= entry.d_tag == DT_GNU_HASH;
        file->bind_now |= entry.d_tag == DT_BIND_NOW ||
                          (entry.d_tag == DT_FLAGS && (value & DF_BIND_NOW)) ||
                          (entry.d_tag == DT_FLAGS_1 && (value & DF_1_NOW));
    }
    file->only_gnu_hash = has_gnu_hash && !has_hash;
    if (has_runpath)
        file->rpath.count = 0;
}

static void remember_version(struct reader *reader, size_t index, struct version_need version)
{
    index &= VERSION_INDEX_MASK;
    while (reader->versions.count <= index)
        PUSH(reader->arena, reader->versions, {0});
    reader->versions.items[index] = version;
}

// Version records are chained by offsets. At a chain's end this returns -1, which libelf refuses.
static int chain_next(int offset, GElf_Word step)
{
    return step && step < (GElf_Word)(INT32_MAX - offset) ? offset + (int)step : -1;
}

static void read_version_needs(struct reader *reader)
{
    Elf_Data *data = reader->version_needs;
    GElf_Verneed library;
    GElf_Vernaux version;
    for (int at = 0; gelf_getverneed(data, at, &library); at = chain_next(at, library.vn_next)) {
        for (int within = chain_next(at, library.vn_aux); gelf_getvernaux(data, within, &version);
             within = chain_next(within, version.vna_next)) {
            struct version_need need = {name_at(reader, library.vn_file),
                                        name_at(reader, version.vna_name)};
            remember_version(reader, version.vna_other, need);
            if (!(version.vna_flags & VER_FLG_WEAK))
                PUSH(reader->arena, reader->file->version_needs, need);
        }
    }
}

static void read_version_definitions(struct reader *reader)
{
    Elf_Data *data = reader->version_definitions;
    GElf_Verdef version;
    GElf_Verdaux name;
    for (int at = 0; gelf_getverdef(data, at, &version); at = chain_next(at, version.vd_next)) {
        if (!gelf_getverdaux(data, chain_next(at, version.vd_aux), &name))
            continue;
        const char *text = name_at(reader, name.vda_name);
        PUSH(reader->arena, reader->file->versions, text);
        if (!(version.vd_flags & VER_FLG_BASE))
            remember_version(reader, version.vd_ndx, (struct version_need){.version = text});
    }
}

static struct version_need version_of(const struct reader *reader, int symbol)
{
    GElf_Versym index;
    if (!gelf_getversym(reader->symbol_versions, symbol, &index) ||
        (size_t)(index & VERSION_INDEX_MASK) >= reader->versions.count)
        return (struct version_need){0};
    return reader->versions.items[index & VERSION_INDEX_MASK];
}

static bool is_copy_relocation(int machine, GElf_Xword type)
{
    return (machine == EM_X86_64 && type == R_X86_64_COPY) ||
           (machine == EM_AARCH64 && type == R_AARCH64_COPY) ||
           (machine == EM_PPC64 && type == R_PPC64_COPY) ||
           (machine == EM_S390 && type == R_390_COPY) ||
           (machine == EM_RISCV && type == R_RISCV_COPY);
}

// The names of the variables that the loader copies from a library into this program.
static struct map copied_variables(const struct reader *reader)
{
    struct map names = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
            if (is_copy_relocation(reader->file->machine, GELF_R_TYPE(relocation.r_info)) &&
                gelf_getsym(reader->symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                map_put(reader->arena, &names, name_at(reader, symbol.st_name), reader->file);
    }
    return names;
}

static void read_symbols(const struct reader *reader)
{
    struct elf_file *file = reader->file;
    struct map copied = file->program ? copied_variables(reader) : (struct map){0};
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(reader->symbols, i, &entry); i++) {
        struct version_need version = version_of(reader, i);
        struct elf_symbol symbol = {.name = name_at(reader, entry.st_name),
                                    .version = version.version,
                                    .library = version.library,
                                    .weak = GELF_ST_BIND(entry.st_info) == STB_WEAK};
        if (GELF_ST_BIND(entry.st_info) == STB_LOCAL || !*symbol.name)
            continue;
        // A program's copy of a library's variable looks like a definition, but the library must
        // supply it.
        if (entry.st_shndx == SHN_UNDEF || version.library || map_get(&copied, symbol.name))
            PUSH(reader->arena, file->undefined, symbol);
        else
            PUSH(reader->arena, file->defined, symbol);
    }
    FOR_EACH (symbol, file->defined) {
        symbol->other_version = map_get(&file->definitions, symbol->name);
        map_put(reader->arena, &file->definitions, symbol->name, symbol);
    }
}

static bool names_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

const struct elf_file *elf_file_read(struct arena *arena, const char *path)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || (header.e_type != ET_DYN && header.e_type != ET_EXEC))
        return NULL;
    struct reader reader = {.arena = arena, .elf = elf};
    find_sections(&reader);
    if (!reader.dynamic || !reader.names)
        return NULL;
    struct elf_file *file = reader.file = NEW(arena, struct elf_file);
    file->machine = header.e_machine;
    file->word_bits = gelf_getclass(elf) == ELFCLASS64 ? 64 : 32;
    read_dynamic(&reader);
    file->program = !file->soname && names_interpreter(elf);
    read_version_needs(&reader);
    read_version_definitions(&reader);
    read_symbols(&reader);
    return file;
}

bool elf_machine_is(int machine, const char *arch)
{
    static const struct {
        const char *arch;
        int machine;
    } known[] = {{"x86_64", EM_X86_64},
                 {"aarch64", EM_AARCH64},
                 {"ppc64le", EM_PPC64},
                 {"s390x", EM_S390},
                 {"riscv64", EM_RISCV}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(known[i].arch, arch))
            return known[i].machine == machine;
    return true;
}

bool elf_file_can_be_stripped(const char *path, const char *arch)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    GElf_Ehdr file;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL || !elf_machine_is(file.e_machine, arch))
        return false;
    bool has_debug_info = false;
    GElf_Off end = file.e_shoff + (GElf_Off)file.e_shnum * file.e_shentsize;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(elf, file.e_shstrndx, header.sh_name);
        has_debug_info |= text_equal(name, ".debug_info");
        if (header.sh_offset + header.sh_size > end)
            end = header.sh_offset + header.sh_size;
    }
    return has_debug_info && (GElf_Off)lseek(fd, 0, SEEK_END) == end;
}

bool elf_header_is_for(const char *path, const char *arch)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && elf_machine_is(header.e_machine, arch);
}

bool elf_file_is_damaged(const char *path)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    GElf_Ehdr header;
    size_t sections = 0;
    return gelf_getehdr(elf, &header) && header.e_shnum &&
           (elf_getshdrnum(elf, &sections) != 0 || sections < header.e_shnum);
}

strings elf_archive_symbols(struct arena *arena, const char *path)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    strings names = {0};
    size_t count = 0;
    const Elf_Arsym *index = elf_kind(elf) == ELF_K_AR ? elf_getarsym(elf, &count) : NULL;
    for (size_t i = 0; index && i < count; i++)
        if (index[i].as_name)
            PUSH(arena, names, text_copy(arena, index[i].as_name));
    return names;
}

strings elf_file_functions(struct arena *arena, const char *path)
{
    AUTO_FD int fd = open_for_reading(path);
    __attribute__((cleanup(elf_cleanup))) Elf *elf = elf_from(fd);
    strings names = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                GELF_ST_BIND(symbol.st_info) != STB_WEAK)
                PUSH(arena, names, text_copy(arena, name));
        }
    }
    return names;
}

bool elf_file_defines(const struct elf_file *file, const char *name, const char *version)
{
    const struct elf_symbol *symbol = map_get(&file->definitions, name);
    for (; symbol; symbol = symbol->other_version)
        if (!version || !symbol->version || text_equal(symbol->version, version))
            return true;
    return false;
}

const char *elf_symbol_text(struct arena *arena, const struct elf_symbol *symbol)
{
    return symbol->version ? text_format(arena, "%s@%s", symbol->name, symbol->version)
                           : symbol->name;
}
