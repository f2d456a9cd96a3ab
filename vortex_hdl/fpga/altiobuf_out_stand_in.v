// Stands in for Intel's output buffer when Yosys checks a design, since Yosys's own lacks the `oe` port.
module altiobuf_out_stand_in #(
    parameter number_of_channels = 1,
    parameter enable_bus_hold = "FALSE",
    parameter use_differential_mode = "FALSE",
    parameter use_oe = "FALSE"
) (
    input [number_of_channels-1:0] datain,
    input [number_of_channels-1:0] oe,
    output [number_of_channels-1:0] dataout
);
  assign dataout = datain;
endmodule
