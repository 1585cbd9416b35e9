package dev.varve.internal.metadata.codec;

import dev.varve.internal.errors.FileErrors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Encodes and decodes sets of row positions. The first byte says which of two encodings is used. */
public final class Bitmaps {
    private static final byte ROARING = 0;
    private static final byte GAPS = 1;

    private Bitmaps() {}

    /**
     * Uses the smaller of the two encodings. The list of gaps is smaller for scattered positions, because Roaring needs
     * two bytes for each of those.
     */
    public static byte[] encode(RoaringBitmap positions) {
        RoaringBitmap compact = positions.clone();
        compact.runOptimize();
        byte[] gaps = ZstdFrames.compress(gaps(compact));
        if (gaps.length < compact.serializedSizeInBytes()) {
            return ByteBuffer.allocate(1 + gaps.length).put(GAPS).put(gaps).array();
        }
        ByteBuffer out =
                ByteBuffer.allocate(1 + compact.serializedSizeInBytes()).put(ROARING);
        compact.serialize(out);
        return out.array();
    }

    /** Decodes positions of a fragment with {@code fragmentRows} physical rows. */
    public static RoaringBitmap decode(byte[] bytes, int fragmentRows, String pathForErrors) {
        return FileErrors.decoding(pathForErrors, () -> {
            FileErrors.require(bytes.length > 1, "its bitmap is cut off");
            CheckedPositions positions = new CheckedPositions(fragmentRows);
            switch (bytes[0]) {
                case ROARING -> readRoaring(bytes, positions);
                // Each gap takes at most as many bytes as the rows that it spans, so the row count limits the size.
                case GAPS -> readGaps(ZstdFrames.decompress(bytes, 1, bytes.length - 1, fragmentRows), positions);
                default -> throw new IllegalArgumentException("its bitmap has an unknown encoding");
            }
            return positions.writer.get();
        });
    }

    private static byte[] gaps(RoaringBitmap positions) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int previous = -1;
        for (IntIterator each = positions.getIntIterator(); each.hasNext(); ) {
            int position = each.next();
            int gap = position - previous - 1;
            for (; (gap & ~0x7F) != 0; gap >>>= 7) {
                out.write((gap & 0x7F) | 0x80);
            }
            out.write(gap);
            previous = position;
        }
        return out.toByteArray();
    }

    private static void readGaps(byte[] varints, CheckedPositions positions) {
        long gap = 0;
        int shift = 0;
        for (byte part : varints) {
            gap |= (long) (part & 0x7F) << shift;
            shift += 7;
            FileErrors.require(shift <= 35, "a gap in its bitmap is too long");
            if (part >= 0) {
                positions.add(positions.last + 1 + gap);
                gap = 0;
                shift = 0;
            }
        }
        FileErrors.require(shift == 0, "its bitmap is cut off");
    }

    /** Roaring does not validate the bytes that it reads, so each position is checked and copied to a new bitmap. */
    private static void readRoaring(byte[] bytes, CheckedPositions positions) throws IOException {
        RoaringBitmap stored = new RoaringBitmap();
        stored.deserialize(ByteBuffer.wrap(bytes, 1, bytes.length - 1));
        FileErrors.require(stored.serializedSizeInBytes() == bytes.length - 1, "its bitmap has the wrong length");
        for (IntIterator each = stored.getIntIterator(); each.hasNext(); ) {
            positions.add(each.next());
        }
    }

    private static final class CheckedPositions {
        private final RoaringBitmapWriter<RoaringBitmap> writer =
                RoaringBitmapWriter.writer().get();
        private final int rows;
        private long last = -1;

        CheckedPositions(int rows) {
            this.rows = rows;
        }

        void add(long position) {
            FileErrors.require(
                    position > last && position < rows,
                    "its bitmap has a position out of order or beyond the fragment");
            writer.add((int) position);
            last = position;
        }
    }
}
