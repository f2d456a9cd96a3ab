// Clocks the user's design until both of its GPUs are done, and prints what they left.
module bench;
  reg clk = 0, rst = 1;
  wire done;
  wire [63:0] exit_codes, totals;
  user user (.clk(clk), .rst(rst), .done(done), .exit_codes(exit_codes), .totals(totals));

  always #1 clk = !clk;

  initial begin
    repeat (2) @(negedge clk);
    rst = 0;
    repeat (40000) if (done !== 1'b1) @(negedge clk);
    $display("%b %h %h", done, exit_codes, totals);
    $finish(0);
  end
endmodule
