// A SPANK plugin that adds `srun --greet=WORD`, and passes the word to each task as $GREETING.
#include <slurm/spank.h>
#include <stdint.h>
#include <stdio.h>

SPANK_PLUGIN(greet, 1)

static char word[64];

static int take_word(int value, const char *given, int remote)
{
    (void)value;
    (void)remote;
    snprintf(word, sizeof word, "%s", given);
    return 0;
}

struct spank_option spank_options[] = {
    {"greet", "WORD", "Greet each task with this word", 1, 0, take_word},
    SPANK_OPTIONS_TABLE_END,
};

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    uint32_t task = 0;
    char greeting[128];
    if (spank_get_item(spank, S_TASK_GLOBAL_ID, &task) != ESPANK_SUCCESS)
        return -1;
    snprintf(greeting, sizeof greeting, "%s, task %u", word, (unsigned)task);
    return spank_setenv(spank, "GREETING", greeting, 1) == ESPANK_SUCCESS ? 0 : -1;
}
