// Runs rows.hex, in which any digit may be x, through `unit`, and prints each result with its flags.
// Define ROWS, and for an FPU lane LATENCY. Between rows the inputs are undefined.
module undefined_bench;
    reg clk = 0, rst = 1, valid = 0;
    reg [271:0] rows[0:`ROWS-1];
    reg [7:0] operation;
    reg [3:0] rounding, mask;
    reg [127:0] a, b;
    wire [127:0] result;
    wire [4:0] flags;
    wire ready, done;
    integer index;

`ifdef LATENCY
    reg [`LATENCY:0] in_flight = 0;
    reg [2:0] late_rounding;
    reg [31:0] late_a, late_b, late_c;
    always @(posedge clk) begin
        in_flight <= {in_flight, valid};
        {late_rounding, late_a, late_c, late_b} <= {rounding[2:0], a[31:0], b[63:0]};
    end
    assign ready = 1, done = in_flight[`LATENCY], result[127:32] = 0;
    unit unit (
        .clk(clk), .rst(rst), .valid(valid), .operation(operation[4:0]), .rounding(late_rounding),
        .a(late_a), .b(late_b), .c(late_c), .result(result[31:0]), .flags(flags)
    );
`else
    unit unit (
        .clk(clk), .rst(rst), .job_valid(valid), .job_ready(ready), .job_destination({8'b0, mask}),
        .job_operation(operation), .job_rounding(rounding[2:0]),
        .job_a_0(a[31:0]), .job_a_1(a[63:32]), .job_a_2(a[95:64]), .job_a_3(a[127:96]),
        .job_b_0(b[31:0]), .job_b_1(b[63:32]), .job_b_2(b[95:64]), .job_b_3(b[127:96]),
        .result_valid(done), .result_ready(1'b1), .result_flags(flags),
        .result_data_0(result[31:0]), .result_data_1(result[63:32]),
        .result_data_2(result[95:64]), .result_data_3(result[127:96])
    );
`endif

    always #1 clk = !clk;
    always @(posedge clk) if (!rst && done !== 0) $display("result %h %h", result, flags);

    initial begin
        $readmemh("rows.hex", rows);
        repeat (2) @(posedge clk);
        rst <= 0;
        for (index = 0; index < `ROWS; index = index + 1) begin
            @(posedge clk) {valid, operation, rounding, mask, a, b} <= {1'b1, rows[index]};
            @(posedge clk) while (ready === 0) @(posedge clk);
            {valid, operation, rounding, mask, a, b} <= {1'b0, 272'bx};
        end
        repeat (200) @(posedge clk);
        $finish;
    end

    initial #(400 * `ROWS) $finish;
endmodule
