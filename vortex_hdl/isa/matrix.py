"""The numbers that define the matrix instructions. docs/matrix.md has the rest."""

#: The lanes that work together.
QUAD = 4
#: A lane's number, XORed with these, gives the lanes that hold the other word of its row and of its column.
ROW_NEIGHBOUR, COLUMN_NEIGHBOUR = 1, 2
#: The bits that each term of a floating-point sum keeps, below the largest exponent among them.
FRACTION_BITS = 26
