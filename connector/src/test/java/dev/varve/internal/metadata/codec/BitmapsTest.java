package dev.varve.internal.metadata.codec;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.VarveException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class BitmapsTest {
    private static final int ROWS = 200_000;

    private static RoaringBitmap scatter(double density) {
        Random random = new Random(1);
        return RoaringBitmap.bitmapOf(IntStream.range(0, ROWS)
                .filter(row -> random.nextDouble() < density)
                .toArray());
    }

    private static byte[] asRoaring(RoaringBitmap positions) {
        ByteBuffer out =
                ByteBuffer.allocate(1 + positions.serializedSizeInBytes()).put((byte) 0);
        positions.serialize(out);
        return out.array();
    }

    static List<RoaringBitmap> shapes() {
        return List.of(
                new RoaringBitmap(),
                RoaringBitmap.bitmapOf(0),
                RoaringBitmap.bitmapOf(ROWS - 1),
                RoaringBitmap.bitmapOfRange(10, 150_000),
                scatter(0.0001),
                scatter(0.01),
                scatter(0.5));
    }

    @Test
    void everyShapeRoundTrips() {
        for (RoaringBitmap shape : shapes()) {
            assertThat(Bitmaps.decode(Bitmaps.encode(shape), ROWS, "f").toArray())
                    .isEqualTo(shape.toArray());
            assertThat(Bitmaps.decode(asRoaring(shape), ROWS, "f").toArray()).isEqualTo(shape.toArray());
            assertThat(Bitmaps.encode(shape).length).isLessThanOrEqualTo(asRoaring(shape).length);
        }
    }

    @Test
    void aScatterCostsLittleMoreThanAByteAPosition() {
        RoaringBitmap positions = scatter(0.01);

        assertThat(Bitmaps.encode(positions)).startsWith(1).hasSizeLessThan(positions.getCardinality() * 5 / 4);
    }

    @Test
    void positionsBeyondTheFragmentAreRefusedInBothEncodings() {
        RoaringBitmap positions = scatter(0.01);

        assertRefused(
                () -> Bitmaps.decode(Bitmaps.encode(positions), positions.last(), "data/f"),
                "VARVE_CORRUPT_FILE",
                "data/f",
                "beyond the fragment");
        assertRefused(() -> Bitmaps.decode(asRoaring(positions), positions.last(), "data/f"), "beyond the fragment");
    }

    @Test
    void aFrameThatExpandsBeyondTheFragmentIsNotExpanded() {
        byte[] frame = ZstdFrames.compress(new byte[1 << 22]);

        assertRefused(
                () -> Bitmaps.decode(
                        ByteBuffer.allocate(1 + frame.length)
                                .put((byte) 1)
                                .put(frame)
                                .array(),
                        1000,
                        "f"),
                "expands beyond its limit");
    }

    @Test
    void damagedBytesGiveASoundBitmapOrNameTheFile() {
        Random random = new Random(2);
        for (RoaringBitmap shape : shapes()) {
            int refusals = 0;
            for (int i = 0; i < 200; i++) {
                byte[] damaged = Mutations.of(i % 2 == 0 ? Bitmaps.encode(shape) : asRoaring(shape), random);
                try {
                    RoaringBitmap decoded = Bitmaps.decode(damaged, ROWS, "data/f");
                    assertThat(decoded.rangeCardinality(0, ROWS)).isEqualTo(decoded.toArray().length);
                } catch (VarveException e) {
                    assertThat(e).hasMessageContainingAll("VARVE_CORRUPT_FILE", "data/f");
                    refusals++;
                }
            }
            // Two fifths of the mutations cut the bytes short or add to them.
            assertThat(refusals).as("refusals").isGreaterThan(50);
        }
    }
}
