/* A file of kernels: the header, a record for each kernel, and what those point to. Places count bytes from
 * the file's start. kernel_file.py reads the layout from here, so keep to one `uint32_t` field on a line.
 */

struct file_header {
    /* These two stay first in every version. */
    uint32_t magic;
    uint32_t version;
    uint32_t checksum;          /* the Adler-32 of all that follows it */
    uint32_t bytes;
    uint32_t kernels;
    uint32_t image;             /* the place of the program's code and variables */
    uint32_t image_bytes;
    uint32_t memory_bytes;      /* with the zeros that follow them */
    uint32_t window_base;       /* the address for which the program was linked */
    uint32_t window_bytes;      /* the smallest window that holds it */
    uint32_t start_address;
};

/* Fields that are not explained are those of the compiler's `Kernel`. */
struct kernel_record {
    uint32_t name;              /* a place */
    uint32_t arguments;         /* the place of their records */
    uint32_t argument_count;
    uint32_t descriptor_bytes;  /* with the arguments */
    uint32_t entry;             /* the descriptor's */
    uint32_t group_entry;       /* the descriptor's, if each thread has one item */
    uint32_t large_entry;       /* and if it has several */
    uint32_t required_group[3]; /* 0 if any will do */
    uint32_t required_threads;  /* the same */
    uint32_t cooperative;
    uint32_t rank;
    uint32_t local_bytes;
    uint32_t local_alignment;   /* the strictest of the local variables and arguments */
    uint32_t private_bytes;
    uint32_t one_item_each;     /* whether a group may be no larger than a core */
    uint32_t context_bytes;
    uint32_t context_has_arrays;
    uint32_t loops_are_cheap;
};

struct argument_record {
    uint32_t name;
    uint32_t kind;              /* an `enum vortex_kind` */
    uint32_t offset;
    uint32_t size;
    uint32_t alignment;
};
