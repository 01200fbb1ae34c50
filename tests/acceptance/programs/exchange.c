// Each rank publishes a number through PMIx, and adds up everyone's.
#include <pmix.h>
#include <stdio.h>

int main(void)
{
    pmix_proc_t self, other;
    pmix_value_t *found, own = {.type = PMIX_UINT32};
    pmix_info_t collect;
    bool yes = true;
    if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS)
        return 1;
    own.data.uint32 = self.rank + 1;
    PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    if (PMIx_Put(PMIX_GLOBAL, "term", &own) != PMIX_SUCCESS || PMIx_Commit() != PMIX_SUCCESS ||
        PMIx_Fence(NULL, 0, &collect, 1) != PMIX_SUCCESS)
        return 2;
    unsigned sum = 0;
    for (other = self, other.rank = 0; other.rank < 2; other.rank++) {
        if (PMIx_Get(&other, "term", NULL, 0, &found) != PMIX_SUCCESS)
            return 3;
        sum += found->data.uint32;
    }
    printf("rank %u of 2: sum %u\n", self.rank, sum);
    return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}
