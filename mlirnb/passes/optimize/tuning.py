"""Every number by which `optimize` chooses, apart from what a `Target` says of the processor."""

USUAL_SIZE = 256
"""What a dynamic size is taken to be."""
FEWEST_LANES = 4
"""Shorter rows are left to scalar loops."""

# Fusion
LONGEST_FUSED_BODY = 120
"""In ops. Each fusion copies the body, so an endless chain would take quadratic time."""
LONGEST_FUSED_LOOP = 200
"""In ops. Longer loops do enough with each row, and are better compiled separately, where like ones share a kernel."""

# Layouts
WORTH_OF_CHANNELS_FIRST = 0.7
"""With the channels first, a convolution's loads straddle cache lines, and the ops after it keep that layout."""

# Winograd
WEIGHT_COST, STORING_COST = 1.5, 1.0
"""In multiply-adds of a whole vector: to fetch a weight from memory, and to store a transformed number and load it."""
WINOGRAD_SHARE = 0.8
"""Of the plain convolution's cost. A smaller gain is not worth the rounding, the memory and the time to compile."""

# Attention
QUERIES_AT_ONCE = 24
"""A block of queries is a multiple of this, which the height of most register tiles divides."""

# Register tiles
MOST_VECTORS, MOST_ROWS = 8, 8
SUMS_IN_FLIGHT = 8.5
"""A core starts two multiply-adds in a cycle, and each takes four. With just 8 totals it waits now and then."""
LOAD_COST, BROADCAST_COST = 0.35, 0.2
"""In multiply-adds. A vector of the right operand streams from the second cache, and a number of the left does not."""
FETCH_TIME = 2
"""In multiply-adds. The second cache gives one vector in a cycle, so a tile of one row waits for it."""
REST_COST = 0.06
"""The share of its time that a schedule must save to be worth compiling another nest for what is left over."""

# Caches
FIRST_CACHE = 2**15
"""In bytes. An operand of up to this size is read well as it lies."""
CACHE_SHARE = 0.5
"""How much of a cache one operand may count on."""
FEWEST_TILES_IN_A_BLOCK = 8
FEWEST_ROWS_TO_PACK, FEWEST_ROWS_TO_REPACK = 12, 24
"""Each reads the whole operand. With fewer, a copy does not pay. The second is for one that lies in rows already."""
LEAST_WORK_TO_LIFT, SHORTEST_SUM_TO_LIFT = 2**24, 64
"""In multiply-adds. A contraction on buffers that is moved onto tensors has its result copied in and out."""
FEW_ROWS, STREAMS = 4, 16
"""A product with so few rows is bound by memory. It then reads this many rows of its matrix at a time."""
BLOCK_SIDES = (64, 32, 16, 8, 4)
"""In elements, of a block of squares in a transpose. Few pages of memory are then in use at a time."""
SQUARE_SIDES = (16, 8, 4)

# Elementwise ops and reductions along rows
VECTORS_AT_ONCE = 2
LONG_BODY, LONG_ROW, VECTORS_FOR_A_LONG_BODY = 12, 256, 4
"""Each op of a long body waits for the one before, so it pays to keep more registers going."""
PARTIAL_SUMS = 4
"""In registers. Each addition waits for the one before, so several sums are kept going."""
SHORTEST_REDUCED_ROW = 8

# Threads
LEAST_WORK_FOR_THREADS = 2_500_000
"""In ops."""
TURNS = 16
"""About how many tiles a loop is cut into for the threads."""
