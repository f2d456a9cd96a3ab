// The ECP5's block RAM and multiplier, in the modes that Yosys uses. Yosys has no models of these two.

// Both ports share a clock. A word that is read while the other port writes it comes out wrong.
module DP16KD #(parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18) (
    input CLKA, CEA, OCEA, WEA, RSTA, CSA0, CSA1, CSA2, ADA0, ADA1, ADA2, ADA3, ADA4, ADA5, ADA6, ADA7,
        ADA8, ADA9, ADA10, ADA11, ADA12, ADA13, DIA0, DIA1, DIA2, DIA3, DIA4, DIA5, DIA6, DIA7, DIA8, DIA9,
        DIA10, DIA11, DIA12, DIA13, DIA14, DIA15, DIA16, DIA17,
    input CLKB, CEB, OCEB, WEB, RSTB, CSB0, CSB1, CSB2, ADB0, ADB1, ADB2, ADB3, ADB4, ADB5, ADB6, ADB7,
        ADB8, ADB9, ADB10, ADB11, ADB12, ADB13, DIB0, DIB1, DIB2, DIB3, DIB4, DIB5, DIB6, DIB7, DIB8, DIB9,
        DIB10, DIB11, DIB12, DIB13, DIB14, DIB15, DIB16, DIB17,
    output DOA0, DOA1, DOA2, DOA3, DOA4, DOA5, DOA6, DOA7, DOA8, DOA9, DOA10, DOA11, DOA12, DOA13, DOA14,
        DOA15, DOA16, DOA17,
    output DOB0, DOB1, DOB2, DOB3, DOB4, DOB5, DOB6, DOB7, DOB8, DOB9, DOB10, DOB11, DOB12, DOB13, DOB14,
        DOB15, DOB16, DOB17
);
  wire [13:0] address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1,
      ADA0};
  wire [13:0] address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1,
      ADB0};
  wire [17:0] in_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5,
      DIA4, DIA3, DIA2, DIA1, DIA0};
  wire [17:0] in_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5,
      DIB4, DIB3, DIB2, DIB1, DIB0};
  reg [35:0] out_a, out_b;
  assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3,
      DOA2, DOA1, DOA0} = DATA_WIDTH_B == 36 ? out_b[17:0] : out_a[17:0];
  assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3,
      DOB2, DOB1, DOB0} = DATA_WIDTH_B == 36 ? out_b[35:18] : out_b[17:0];

  reg [35:0] rows[0:511];

  // Ports of up to 4 bits skip each ninth bit. On those of 18 and 36, the low address bits enable bytes.
  function automatic [5:0] place(input integer width, input [13:0] address);
    place = width == 36 ? 0 : width == 18 ? 18 * address[4]
          : 9 * address[4:3] + (width == 9 ? 0 : address[2:0] / width * width);
  endfunction

  function automatic [35:0] bits(input integer width, input [13:0] address, input [3:0] bytes);
    bits = ({{9{bytes[3]}}, {9{bytes[2]}}, {9{bytes[1]}}, {9{bytes[0]}}} & ~(~36'd0 << width))
           << place(width, address);
  endfunction

  wire [8:0] row_a = address_a[13:5], row_b = address_b[13:5];
  wire [35:0] written_a = CEA && WEA ? bits(DATA_WIDTH_A, address_a, DATA_WIDTH_A < 18 ? 15 : address_a) : 0;
  wire [35:0] written_b = CEB && WEB ? bits(DATA_WIDTH_B, address_b, DATA_WIDTH_B < 18 ? 15 : address_b) : 0;
  wire [35:0] data_a = {in_b, in_a} << place(DATA_WIDTH_A, address_a);
  wire [35:0] data_b = {18'd0, in_b} << place(DATA_WIDTH_B, address_b);
  wire [35:0] spoiled = row_a == row_b ? written_a | written_b : 0;

  always @(posedge CLKA) begin
    if (written_a != 0) rows[row_a] <= rows[row_a] & ~written_a | data_a & written_a;
    if (written_b != 0) rows[row_b] <= rows[row_b] & ~written_b | data_b & written_b;
    if (CEA && written_a == 0) out_a <= (rows[row_a] ^ spoiled) >> place(DATA_WIDTH_A, address_a);
    if (CEB && written_b == 0) out_b <= (rows[row_b] ^ spoiled) >> place(DATA_WIDTH_B, address_b);
    if (RSTA) out_a <= 0;
    if (RSTB) out_b <= 0;
  end
endmodule

module MULT18X18D (
    input SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13,
        A14, A15, A16, A17,
    input B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, B10, B11, B12, B13, B14, B15, B16, B17,
    input C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17,
    output P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20,
        P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31, P32, P33, P34, P35
);
  wire [17:0] a = {A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6, A5, A4, A3, A2, A1, A0};
  wire [17:0] b = {B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6, B5, B4, B3, B2, B1, B0};
  wire [35:0] product = {{18{SIGNEDA & A17}}, a} * {{18{SIGNEDB & B17}}, b};
  assign {P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19, P18, P17,
      P16, P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0} = product;
endmodule
