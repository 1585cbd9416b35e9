package dev.varve.internal.data.search;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;

/**
 * Builds one segment of a search index, which covers up to 64 blocks of consecutive rows. A token goes either into a
 * dictionary, where any part of it can be found, or into the bloom filters of its blocks, which take less room but find only
 * whole tokens. {@link IndexSegment} reads the result.
 */
public final class SegmentBuilder {
    static final int MAX_BLOCKS = Long.SIZE;
    /** A bloom filter's size is a multiple of this. */
    static final int FILTER_UNIT_BYTES = 32;

    /** A segment takes at most the bytes that it indexes divided by this, plus {@link #FIXED_BUDGET}. */
    static final int BUDGET_DIVISOR = 8;

    static final int FIXED_BUDGET = 4 << 10;

    /** For each block: the alphabet and the greatest length of its hashed tokens, and the size of its filter. */
    private static final int BLOCK_HEADER_BYTES = Long.BYTES + 2 * Integer.BYTES;

    private static final int BITS_PER_HASH = 14;
    private static final int MAX_DICTIONARY_TOKEN_BYTES = 256;
    private static final int ID_DIGITS = 8;
    private static final int NUMBER_DIGITS = 4;

    private final int blockRows;
    private final TokenTable tokens = new TokenTable();
    private final long[] hashedAlphabet = new long[MAX_BLOCKS];
    private final int[] longestHashed = new int[MAX_BLOCKS];
    private final TokenScanner scanner = new TokenScanner(this::addToken);
    private int rows;
    private int block;
    private long indexedBytes;

    public SegmentBuilder(int blockRows) {
        this.blockRows = blockRows;
    }

    /** Adds the tokens of a text to the current row. */
    void addText(byte[] text) {
        indexedBytes += text.length;
        scanner.scan(text);
    }

    /** Adds a term to the current row, and returns its hash. {@code before} is the hash of all but its last part. */
    long addTerm(long before, byte[] lastPart) {
        indexedBytes += lastPart.length;
        long hash = Tokens.hash(lastPart, before);
        tokens.add(lastPart, 0, hash, block);
        return hash;
    }

    public void endRow() {
        if (++rows % blockRows == 0) {
            block++;
            scanner.forget();
        }
    }

    public int rows() {
        return rows;
    }

    /** Whether the segment must end here, because it has all its blocks or takes this much heap. */
    public boolean isFull(long heapBytes) {
        return block == MAX_BLOCKS || tokens.usedBytes() >= heapBytes;
    }

    /** The segment as it is stored. It must have a row. */
    public byte[] encode() {
        int blockCount = (rows - 1) / blockRows + 1;
        long budget = indexedBytes / BUDGET_DIVISOR
                + FIXED_BUDGET
                - 3 * Integer.BYTES
                - (long) blockCount * (BLOCK_HEADER_BYTES + FILTER_UNIT_BYTES);
        // Each rule hashes more tokens than the one before. The last leaves the dictionary empty, which always fits.
        List<IntPredicate> rules = List.of(
                each -> isHex(each, ID_DIGITS) && isRare(each),
                each -> isHex(each, NUMBER_DIGITS),
                each -> isHex(each, NUMBER_DIGITS) || (tokens.alphabet(each) & Tokens.DIGITS) != 0,
                each -> true);
        for (int rule = 0; ; rule++) {
            IntPredicate hashed = rules.get(rule).or(each -> tokens.length(each) == 0);
            int[] listed =
                    IntStream.range(0, tokens.size()).filter(hashed.negate()).toArray();
            byte[] dictionary = dictionary(listed);
            if (dictionary.length <= budget / 2) {
                byte[][] filters = filters(hashed, blockCount, budget - dictionary.length);
                return assemble(listed.length, dictionary, filters);
            }
        }
    }

    private void addToken(byte[] token, int length) {
        long hash = Tokens.hash(token, 0, length, 0);
        if (length > MAX_DICTIONARY_TOKEN_BYTES) {
            noteHashed(block, Tokens.alphabet(token, 0, length), length);
            tokens.add(token, 0, hash, block);
        } else {
            tokens.add(token, length, hash, block);
        }
    }

    private void noteHashed(int inBlock, long alphabet, int length) {
        hashedAlphabet[inBlock] |= alphabet;
        longestHashed[inBlock] = Math.max(longestHashed[inBlock], length);
    }

    private boolean isHex(int each, int leastDigits) {
        return tokens.length(each) >= leastDigits && (tokens.alphabet(each) & ~Tokens.HEX_DIGITS) == 0;
    }

    /** Whether a token takes less room in the filters of all its blocks than it would in the dictionary. */
    private boolean isRare(int each) {
        return Long.bitCount(tokens.blocks(each)) * BITS_PER_HASH < (tokens.length(each) + Long.BYTES) * Byte.SIZE / 2;
    }

    private byte[] dictionary(int[] listed) {
        List<Integer> sorted =
                Arrays.stream(listed).boxed().sorted(tokens::compare).toList();
        ByteBuffer plain = ByteBuffer.allocate(Arrays.stream(listed)
                .map(each -> Long.BYTES + tokens.length(each) + 1)
                .sum());
        sorted.forEach(each -> plain.putLong(tokens.blocks(each)));
        sorted.forEach(each -> plain.put(tokens.text(each)).put((byte) ' '));
        return Zstd.compress(plain.array());
    }

    /** Makes the bloom filter of each block. If the budget is short, they all get fewer bits for each hash. */
    private byte[][] filters(IntPredicate hashed, int blockCount, long budget) {
        int[] chosen = IntStream.range(0, tokens.size()).filter(hashed).toArray();
        long[] counts = new long[blockCount];
        for (int each : chosen) {
            long alphabet = tokens.alphabet(each);
            forEachBlock(each, inBlock -> {
                counts[inBlock]++;
                noteHashed(inBlock, alphabet, tokens.length(each));
            });
        }
        double bytesPerHash = Math.min(
                (double) BITS_PER_HASH / Byte.SIZE,
                (double) budget / Math.max(1, Arrays.stream(counts).sum()));
        byte[][] bits = new byte[blockCount][];
        Arrays.setAll(
                bits, i -> new byte[FILTER_UNIT_BYTES * (int) Math.ceil(counts[i] * bytesPerHash / FILTER_UNIT_BYTES)]);
        BlockSplitBloomFilter[] filters =
                Arrays.stream(bits).map(BlockSplitBloomFilter::new).toArray(BlockSplitBloomFilter[]::new);
        for (int each : chosen) {
            forEachBlock(each, inBlock -> filters[inBlock].insertHash(tokens.hash(each)));
        }
        return bits;
    }

    private void forEachBlock(int each, IntConsumer action) {
        for (long rest = tokens.blocks(each); rest != 0; rest &= rest - 1) {
            action.accept(Long.numberOfTrailingZeros(rest));
        }
    }

    private byte[] assemble(int listedTokens, byte[] dictionary, byte[][] filters) {
        ByteBuffer out = ByteBuffer.allocate(3 * Integer.BYTES
                + dictionary.length
                + Arrays.stream(filters)
                        .mapToInt(bits -> BLOCK_HEADER_BYTES + bits.length)
                        .sum());
        out.putInt(blockRows).putInt(listedTokens).putInt(dictionary.length).put(dictionary);
        for (int i = 0; i < filters.length; i++) {
            out.putLong(hashedAlphabet[i])
                    .putInt(longestHashed[i])
                    .putInt(filters[i].length)
                    .put(filters[i]);
        }
        return out.array();
    }
}
