/* The numbers by which a sanitized, debugged or traced kernel names its work-item. x counts fastest. */
#include "item.h"

#define HINTED __attribute__((always_inline, nodebug)) uint

HINTED __hinted_group(const struct item *item) {
    launch_t launch = item->launch;
    return (item->group_id[2] * launch->groups_y[0] + item->group_id[1]) * launch->groups_x[0] +
           item->group_id[0];
}

HINTED __hinted_index(const struct item *item) {
    launch_t launch = item->launch;
    return (item->local_id[2] * launch->local_y[0] + item->local_id[1]) * launch->local_x[0] +
           item->local_id[0];
}

HINTED __hinted_items(const struct item *item) {
    return item->launch->local_x[0] * item->launch->local_y[0] * item->launch->local_z[0];
}
