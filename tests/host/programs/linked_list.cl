struct node {
    global struct node *next;
    global void *label;
    int value;
};

global int appended = 100;

/* Links the next free node to the end of the list, and gives it the label of the one before. */
kernel void append(global struct node *nodes) {
    global struct node *last = nodes;
    while (last->next) last = last->next;
    global struct node *node = &nodes[++appended - 100];
    node->next = 0, node->label = last->label, node->value = appended;
    last->next = node;
}
