// Runs memory.hex on a GPU with a 16-byte memory port, and writes what memory then holds to results.hex.
// Every register and RAM starts as X, and so does memory outside the program. An X on a control output is reported.
module bench;
  reg clk = 0, rst = 1, control_write = 0, response_valid = 0;
  reg [7:0] control_address = 0;
  reg [127:0] response_data;
  wire busy, request_valid, request_write, response_ready, console_valid;
  wire request_ready = !response_valid || response_ready;
  wire [31:0] read_data, address;
  wire [15:0] mask;
  wire [127:0] request_data;
  wire [7:0] console_byte;

  small_gpu gpu (
      .clk(clk), .rst(rst), .busy(busy),
      .control_address(control_address), .control_write(control_write), .control_write_data(32'd1),
      .control_read_data(read_data),
      .memory_request_valid(request_valid), .memory_request_ready(request_ready),
      .memory_request_write(request_write), .memory_request_address(address), .memory_request_mask(mask),
      .memory_request_data(request_data),
      .memory_response_valid(response_valid), .memory_response_ready(response_ready),
      .memory_response_data(response_data), .memory_response_error(1'b0),
      .memory_writes_pending(1'b0), .memory_write_error(1'b0), .memory_write_error_address(32'bx),
      .console_valid(console_valid), .console_ready(1'b1), .console_byte(console_byte)
  );

  // 64 KiB each: the I/O range, the program at 0x80000000, and the stacks.
  reg [7:0] memory[0:3*65536-1];
  wire [17:0] place = {address[31] & address[30], address[31] & !address[30], address[15:0]};
  integer index, cycles = 0;

  always #1 clk = !clk;

  always @(posedge clk)
    if (!rst) begin
      cycles <= cycles + 1;
      if (^{busy, request_valid, response_ready, console_valid} === 1'bx ||
          request_valid && ^{request_write, address, mask} === 1'bx || cycles == 20000) begin
        $display("failed in cycle %0d: busy %b, request %b %b %h %h, response %b, console %b", cycles, busy,
                 request_valid, request_write, address, mask, response_ready, console_valid);
        $finish;
      end
      if (console_valid) $display("console %h", console_byte);
      if (request_ready) response_valid <= request_valid && !request_write;
      if (request_ready && request_valid)
        for (index = 0; index < 16; index = index + 1) begin
          response_data[8*index+:8] <= memory[place+index];
          if (mask[index]) memory[place+index] <= request_data[8*index+:8];
        end
    end

  integer register;
  initial begin
    $readmemh("memory.hex", memory);
    repeat (2) @(negedge clk);
    rst = 0;
    control_address = 8'h08;
    control_write = 1;
    @(negedge clk) control_write = 0;
    while (busy) @(negedge clk);
    repeat (64) @(negedge clk);
    for (register = 0; register < 128; register = register + 4) begin
      control_address = register;
      @(negedge clk) $display("register %0d %h", register, read_data);
    end
    $writememh("results.hex", memory, 'h12000, 'h120FF);
    $finish;
  end
endmodule
