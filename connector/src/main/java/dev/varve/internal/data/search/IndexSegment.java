package dev.varve.internal.data.search;

import com.github.luben.zstd.Zstd;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.types.Value;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Answers queries from a segment that {@link SegmentBuilder} wrote. A set of blocks is a long with one bit for each. */
public final class IndexSegment {
    private static final long ALL_BLOCKS = -1;

    /** What is known of the tokens of one block that are not in the dictionary. */
    private record HashedTokens(
            long alphabet, int longest, @Nullable BloomFilter filter) {
        boolean mayHave(long hash) {
            return filter != null && filter.findHash(hash);
        }
    }

    /**
     * A run of token characters in a query's text.
     *
     * @param startsToken whether a delimiter or the start of the string comes before it, so that it must begin a token
     * @param endsToken the same for its end
     */
    private record Piece(String text, boolean startsToken, boolean endsToken) {
        boolean isWholeToken() {
            return startsToken && endsToken;
        }

        boolean isIn(String token) {
            if (startsToken) {
                return endsToken ? token.equals(text) : token.startsWith(text);
            }
            return endsToken ? token.endsWith(text) : token.contains(text);
        }
    }

    private final int blockRows;
    private final String[] dictionary;
    private final long[] blocksOfToken;
    private final List<HashedTokens> hashed = new ArrayList<>();
    /** The caseless forms of the dictionary's tokens that are not all ASCII, by number. Null until a query needs them. */
    private @Nullable Map<Integer, Optional<String>> caseless;

    @SuppressWarnings("deprecation") // The replacement of decompressedSize is missing from Spark 3.5's zstd.
    public IndexSegment(byte[] stored) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        blockRows = in.getInt();
        blocksOfToken = new long[in.getInt()];
        byte[] frame = nextBytes(in);
        byte[] plain = Zstd.decompress(frame, Math.toIntExact(Zstd.decompressedSize(frame)));
        ByteBuffer.wrap(plain).asLongBuffer().get(blocksOfToken);
        int textStart = blocksOfToken.length * Long.BYTES;
        dictionary = StringUtils.split(
                new String(plain, textStart, plain.length - textStart, StandardCharsets.ISO_8859_1), ' ');
        while (in.hasRemaining()) {
            long alphabet = in.getLong();
            int longest = in.getInt();
            byte[] bits = nextBytes(in);
            hashed.add(new HashedTokens(alphabet, longest, bits.length == 0 ? null : new BlockSplitBloomFilter(bits)));
        }
    }

    /** The rows that cannot match a query, given that the segment covers the rows {@code [start, end)}. */
    public RoaringBitmap ruledOut(SearchQuery query, int start, int end) {
        long possible = blocks(query);
        RoaringBitmap rows = new RoaringBitmap();
        for (int block = 0; block < hashed.size(); block++) {
            if ((possible & (1L << block)) == 0) {
                long first = start + (long) block * blockRows;
                rows.add(first, Math.min(end, first + blockRows));
            }
        }
        return rows;
    }

    private static byte[] nextBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }

    private long blocks(SearchQuery query) {
        if (query instanceof SearchQuery.AllOf all) {
            return all.parts().stream().mapToLong(this::blocks).reduce(ALL_BLOCKS, (a, b) -> a & b);
        } else if (query instanceof SearchQuery.AnyOf any) {
            return any.parts().stream().mapToLong(this::blocks).reduce(0, (a, b) -> a | b);
        } else if (query instanceof SearchQuery.Text text) {
            return blocksWithText(text);
        }
        return blocksWithHash(hash((SearchQuery.Term) query));
    }

    private static long hash(SearchQuery.Term term) {
        long hash = 0;
        for (Value.Bytes part : term.parts()) {
            hash = Tokens.hash(part.value(), hash);
        }
        return hash;
    }

    /** Changing the case of a string neither adds nor removes a delimiter, so its tokens begin and end where they did. */
    private long blocksWithText(SearchQuery.Text query) {
        byte[] text = query.text().value().clone();
        long blocks = ALL_BLOCKS;
        for (int start = 0, end = 0; start < text.length && blocks != 0; start = ++end) {
            for (; end < text.length && Tokens.inToken(text[end]) != 0; end++) {
                text[end] = Tokens.inToken(text[end]);
            }
            if (end > start) {
                Piece piece = new Piece(
                        new String(text, start, end - start, StandardCharsets.ISO_8859_1),
                        start > 0 || query.atStart(),
                        end < text.length || query.atEnd());
                blocks &= query.ignoreCase() ? blocksIgnoringCase(piece) : blocksWithPiece(piece);
            }
        }
        return blocks;
    }

    private long blocksWithPiece(Piece piece) {
        byte[] bytes = Tokens.bytes(piece.text());
        long blocks = blocksWithHash(Tokens.hash(bytes, 0));
        if (piece.isWholeToken()) {
            int found = Arrays.binarySearch(dictionary, piece.text());
            return found < 0 ? blocks : blocks | blocksOfToken[found];
        }
        for (int i = 0; i < dictionary.length; i++) {
            blocks |= piece.isIn(dictionary[i]) ? blocksOfToken[i] : 0;
        }
        // The piece may also hide inside a longer hashed token that has all of its characters.
        long alphabet = Tokens.alphabet(bytes, 0, bytes.length);
        return blocks | blocksWhere(tokens -> tokens.longest() > bytes.length && (alphabet & ~tokens.alphabet()) == 0);
    }

    /** An ASCII token is its own caseless form. The other tokens are converted here, or else cannot be ruled out. */
    private long blocksIgnoringCase(Piece piece) {
        Optional<String> text = Tokens.caseless(piece.text()).filter(form -> !form.isEmpty());
        if (text.isEmpty()) {
            return ALL_BLOCKS;
        }
        Piece sought = new Piece(text.get(), piece.startsToken(), piece.endsToken());
        long blocks = blocksWithPiece(sought) | blocksWhere(tokens -> (tokens.alphabet() & Tokens.NOT_ASCII) != 0);
        for (Map.Entry<Integer, Optional<String>> token : caseless().entrySet()) {
            blocks |= token.getValue().map(sought::isIn).orElse(true) ? blocksOfToken[token.getKey()] : 0;
        }
        return blocks;
    }

    private Map<Integer, Optional<String>> caseless() {
        if (caseless == null) {
            caseless = new HashMap<>();
            for (int i = 0; i < dictionary.length; i++) {
                if (!StringUtils.isAsciiPrintable(dictionary[i])) {
                    caseless.put(i, Tokens.caseless(dictionary[i]));
                }
            }
        }
        return caseless;
    }

    private long blocksWithHash(long hash) {
        return blocksWhere(tokens -> tokens.mayHave(hash));
    }

    private long blocksWhere(Predicate<HashedTokens> test) {
        long blocks = 0;
        for (int block = 0; block < hashed.size(); block++) {
            blocks |= test.test(hashed.get(block)) ? 1L << block : 0;
        }
        return blocks;
    }
}
