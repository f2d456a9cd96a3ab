// What a kernel knows of an image. An image argument is the address of one of these, which the host fills in.

#pragma once

struct image_descriptor {
    // The address of the first pixel.
    unsigned pixels;
    // Along each axis: the pixels, and the bytes from one to the next. An array's layers are its last axis.
    int size[3];
    unsigned pitch[3];
    // As in cl_image_format.
    unsigned order, type;
    // Where in a pixel red, green, blue and alpha lie, in bytes.
    unsigned offset[4];
    // A bit for each of those four: whether a read takes it from the pixel, and whether a write stores it.
    unsigned read, written;
};
