#include "model/cpu.h"

// gcc knows these names only since version 11, and EL8 has gcc 8. So each level is spelled out as
// the instruction sets that it adds to the level before.
static const struct {
    const char *name, *flags;
} x86_levels[] = {
    {"x86-64", "-march=x86-64"},
    {"x86-64-v2", " -mcx16 -msahf -mpopcnt -msse3 -mssse3 -msse4.1 -msse4.2"},
    {"x86-64-v3", " -mavx -mavx2 -mbmi -mbmi2 -mf16c -mfma -mlzcnt -mmovbe -mxsave"},
    {"x86-64-v4", " -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl"},
};

const char *cpu_flags(struct arena *arena, const char *arch, const char *cpu)
{
    struct buffer flags = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(x86_levels); i++) {
        buffer_add(&flags, "%s", x86_levels[i].flags);
        if (text_equal(cpu, x86_levels[i].name))
            return buffer_text(&flags);
    }
    return text_format(arena, "-m%s=%s", text_starts(arch, "ppc") ? "cpu" : "arch", cpu);
}

bool cpu_runs(const char *cpu, const char *needed)
{
    if (!needed || text_equal(needed, cpu) || text_equal(needed, x86_levels[0].name))
        return true;
    bool has_needed = false;
    for (size_t i = 0; i < COUNT_OF(x86_levels); i++) {
        has_needed |= text_equal(needed, x86_levels[i].name);
        if (text_equal(cpu, x86_levels[i].name))
            return has_needed;
    }
    return false;
}
