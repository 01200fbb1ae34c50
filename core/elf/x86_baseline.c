#include "elf/x86_baseline.h"

#include "util/file.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

// What follows each opcode, in rows of 16 as in the opcode maps of Intel's and AMD's manuals.
//   .  nothing                   m  a ModRM operand
//   b  one byte                  B  a ModRM operand and one byte
//   z  two or four bytes         Z  a ModRM operand and two or four bytes
//   v  two, four or eight bytes  t  a ModRM operand, and for `test` a constant
//   s  a ModRM operand; but after a prefix F2 or F3, this is a newer instruction
//   f  a ModRM operand; but this may be SSE3's fisttp
//   p  the byte is a prefix      -  a newer or rare instruction, or none
static const char one_byte_opcodes[] = "mmmmbz--mmmmbz--"
                                       "mmmmbz--mmmmbz--"
                                       "mmmmbzp-mmmmbzp-"
                                       "mmmmbzp-mmmmbzp-"
                                       "----------------"
                                       "................"
                                       "---mppppzZbB----"
                                       "bbbbbbbbbbbbbbbb"
                                       "BZ-Bmmmmmmmm-m--"
                                       "..........-...--"
                                       "----....bz......"
                                       "bbbbbbbbvvvvvvvv"
                                       "BB-.--BZ-.--.---"
                                       "mmmm----mmmfmfmf"
                                       "bbbb----zz-b----"
                                       "p-pp..tt..--..mm";

// These come after the byte 0F.
static const char two_byte_opcodes[] = "-m---.-----.-m--"
                                       "mmsmmmsmm-----mm"
                                       "--------mmm-mmmm"
                                       "-.--------------"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "BBBBmmm.------mm"
                                       "zzzzzzzzzzzzzzzz"
                                       "mmmmmmmmmmmmmmmm"
                                       "--.mBm-----mBmmm"
                                       "mm-m--mm--Bmmsmm"
                                       "mmBmBBBm........"
                                       "-mmmmmmmmmmmmmmm"
                                       "mmmmmmmmmmmmmmmm"
                                       "-mmmmmmmmmmmmmm-";

struct code {
    const unsigned char *bytes;
    size_t length;
    size_t at; // beyond `length` after an instruction that is cut short
};

static unsigned peek(const struct code *code)
{
    return code->at < code->length ? code->bytes[code->at] : 0;
}

static unsigned take(struct code *code)
{
    unsigned byte = peek(code);
    code->at++;
    return byte;
}

// Skips the ModRM byte, and the SIB byte and displacement that it calls for.
static void skip_operand(struct code *code)
{
    unsigned modrm = take(code), mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return;
    if (base == 4)
        base = take(code) & 7;
    if (mode == 1)
        code->at += 1;
    else if (mode == 2 || base == 5)
        code->at += 4;
}

static bool skip_baseline_instruction(struct code *code)
{
    bool prefix_66 = false, prefix_f2_or_f3 = false;
    unsigned opcode = take(code);
    for (; one_byte_opcodes[opcode] == 'p'; opcode = take(code)) {
        prefix_66 |= opcode == 0x66;
        prefix_f2_or_f3 |= opcode == 0xF2 || opcode == 0xF3;
    }
    bool rex_w = (opcode & 0xF8) == 0x48;
    if ((opcode & 0xF0) == 0x40)
        opcode = take(code);
    const char *form = opcode == 0x0F ? &two_byte_opcodes[take(code)] : &one_byte_opcodes[opcode];
    size_t constant_size = prefix_66 && !rex_w ? 2 : 4;
    unsigned extension = peek(code) >> 3 & 7; // some opcodes go on in these bits of the ModRM byte
    bool in_memory = peek(code) < 0xC0;
    switch (*form) {
    case '.':
        return true;
    case 'b':
        code->at += 1;
        return true;
    case 'z':
        code->at += constant_size;
        return true;
    case 'v':
        code->at += rex_w ? 8 : constant_size;
        return true;
    case 'm':
        skip_operand(code);
        return true;
    case 'B':
        skip_operand(code);
        code->at += 1;
        return true;
    case 'Z':
        skip_operand(code);
        code->at += constant_size;
        return true;
    case 't':
        skip_operand(code);
        if (extension < 2)
            code->at += opcode == 0xF6 ? 1 : constant_size;
        return true;
    case 's':
        skip_operand(code);
        return !prefix_f2_or_f3;
    case 'f':
        skip_operand(code);
        return !(extension == 1 && in_memory);
    default:
        return false;
    }
}

bool x86_code_is_baseline(const unsigned char *bytes, size_t length)
{
    struct code code = {bytes, length, 0};
    while (code.at < length)
        if (!skip_baseline_instruction(&code))
            return false;
    return code.at == length;
}

typedef VECTOR(GElf_Addr) addresses;

static int compare_addresses(const void *left, const void *right)
{
    GElf_Addr one = *(const GElf_Addr *)left, other = *(const GElf_Addr *)right;
    return (one > other) - (one < other);
}

static addresses sorted_symbol_addresses(struct arena *arena, Elf *elf)
{
    addresses found = {0};
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(table, i, &symbol); i++)
            // The value of a thread-local or absolute symbol is not an address.
            if (GELF_ST_TYPE(symbol.st_info) != STT_TLS && symbol.st_shndx != SHN_ABS)
                PUSH(arena, found, symbol.st_value);
    }
    SORT(found, compare_addresses);
    return found;
}

// A part of a file, read ahead. A large program's code need not fit in memory.
struct window {
    int fd;
    off_t start;
    size_t length;
    unsigned char bytes[1 << 18];
};

static bool range_is_baseline(struct window *window, off_t from, off_t end)
{
    enum { LONGEST_INSTRUCTION = 15 };
    while (from < end) {
        off_t needed = end - from < LONGEST_INSTRUCTION ? end : from + LONGEST_INSTRUCTION;
        if (from < window->start || needed > window->start + (off_t)window->length) {
            ssize_t got = pread(window->fd, window->bytes, sizeof window->bytes, from);
            if (got < needed - from)
                return false;
            window->start = from;
            window->length = (size_t)got;
        }
        const unsigned char *bytes = window->bytes + (from - window->start);
        size_t length = window->length - (size_t)(from - window->start);
        if ((off_t)length >= end - from)
            return x86_code_is_baseline(bytes, (size_t)(end - from));
        struct code code = {bytes, length, 0};
        while (code.at + LONGEST_INSTRUCTION <= length)
            if (!skip_baseline_instruction(&code) || code.at > length)
                return false;
        from += (off_t)code.at;
    }
    return true;
}

// Decoding starts afresh at each symbol, as in objdump. So a table among the code cannot hide the
// first instructions of the next function.
static bool section_is_baseline(struct window *window, const GElf_Shdr *header, addresses symbols)
{
    if (header->sh_type == SHT_NOBITS || header->sh_offset > INT64_MAX / 2 ||
        header->sh_size > INT64_MAX / 2)
        return false;
    off_t first = (off_t)header->sh_offset, done = first;
    FOR_EACH (symbol, symbols) {
        if (*symbol < header->sh_addr || *symbol - header->sh_addr >= header->sh_size)
            continue;
        off_t start = first + (off_t)(*symbol - header->sh_addr);
        if (!range_is_baseline(window, done, start))
            return false;
        done = start;
    }
    return range_is_baseline(window, done, first + (off_t)header->sh_size);
}

bool x86_file_is_baseline(const char *path)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    addresses symbols = sorted_symbol_addresses(arena, elf);
    struct window *window = NEW(arena, struct window);
    window->fd = fd;
    bool baseline = elf_kind(elf) == ELF_K_ELF;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; baseline && (section = elf_nextscn(elf, section));)
        baseline =
            gelf_getshdr(section, &header) &&
            (!(header.sh_flags & SHF_EXECINSTR) || section_is_baseline(window, &header, symbols));
    elf_end(elf);
    return baseline;
}
