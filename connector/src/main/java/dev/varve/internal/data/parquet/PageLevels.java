package dev.varve.internal.data.parquet;

import java.util.Arrays;
import org.apache.parquet.column.Encoding;

/** The repetition or definition levels of one page. It stores nothing as long as all are the usual one. */
final class PageLevels {
    private final int bits;
    private final int usual;
    private short[] levels = new short[0];

    /** The cells from here on have the usual level. */
    private int stored;

    PageLevels(int greatest, int usual) {
        this.bits = NumberEncodings.bitsOf(greatest);
        this.usual = usual;
    }

    /** Sets the level of a cell, which must come after all that were set before. */
    void set(int cell, int level) {
        if (cell >= levels.length) {
            levels = Arrays.copyOf(levels, Math.max(cell + 1, 2 * levels.length));
        }
        Arrays.fill(levels, stored, cell, (short) usual);
        levels[cell] = (short) level;
        stored = cell + 1;
    }

    /** Frees the memory of the levels, which must have been written. */
    void shrink() {
        levels = new short[0];
    }

    long heldBytes() {
        return (long) stored * Short.BYTES;
    }

    /** Parquet names this outdated encoding for a column that has no levels of some kind. */
    @SuppressWarnings("deprecation")
    Encoding encoding() {
        return bits == 0 ? Encoding.BIT_PACKED : Encoding.RLE;
    }

    /** Writes the levels of this many cells, and starts the next page. */
    void writeTo(PageBytes out, int cells, PageScratch scratch) {
        if (bits == 0) {
            return;
        }
        int length = out.extend(Integer.BYTES);
        if (stored == 0) {
            NumberEncodings.writeRun(usual, cells, bits, out);
        } else {
            long[] all = scratch.numbers(cells);
            for (int i = 0; i < stored; i++) {
                all[i] = levels[i];
            }
            Arrays.fill(all, stored, cells, usual);
            NumberEncodings.writeRuns(all, cells, bits, out);
        }
        out.setInt(length, out.size() - length - Integer.BYTES);
        stored = 0;
    }
}
