package dev.varve.internal.data.parquet;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;
import org.apache.spark.unsafe.types.VariantVal;

/** Makes variants with Spark's builder. Each path has a usual kind of value, which the seed decides, and sometimes another. */
final class RandomVariants {
    static final List<String> KEYS =
            List.of("a", "A", "b", "c.d", "", "value", "typed_value", "é", "\uE000", "\uD83D\uDE00");

    private static final int KINDS = 20;

    private final Random random;
    private final long seed;
    private final int surprises;

    RandomVariants(long seed) {
        this.seed = seed;
        random = new Random(seed);
        surprises = List.of(4, 40, 1 << 30).get((int) (seed % 3));
    }

    VariantVal next(int row) {
        VariantBuilder builder = new VariantBuilder(false);
        append(builder, "", 0, row);
        Variant variant = builder.result();
        return new VariantVal(variant.getValue(), variant.getMetadata());
    }

    private void append(VariantBuilder out, String path, int depth, int row) {
        int usual = depth == 0 && seed % 7 != 0 ? KINDS : Math.floorMod(path.hashCode() * 31L + seed * 7, KINDS);
        long number = random.nextInt(surprises) == 0 ? random.nextLong() >> random.nextInt(64) : row - 100;
        switch (random.nextInt(surprises) == 0 ? random.nextInt(KINDS) : usual) {
            case 0 -> out.appendNull();
            case 1 -> out.appendBoolean(number % 50 < 25);
            case 2, 3 -> out.appendLong(number);
            case 4 -> out.appendDouble(row % 70 == 0 ? Double.NaN : number == 0 ? -0.0 : number / 3.0);
            case 5 -> out.appendFloat(number / 3f);
            case 6 -> out.appendDecimal(BigDecimal.valueOf(number, 2));
            case 7 -> out.appendDecimal(BigDecimal.valueOf(number, random.nextInt(21)));
            case 8 -> out.appendString(String.valueOf(number));
            case 9 -> out.appendString("é".repeat(random.nextInt(50)) + number);
            case 10 -> out.appendDate((int) (number % 100_000));
            case 11 -> out.appendTimestamp(number % 1_000_000_000_000L);
            case 12 -> out.appendTimestampNtz(number % 1_000_000_000_000L);
            case 13 -> out.appendBinary(new byte[] {(byte) number, 0});
            case 14 -> out.appendUuid(new UUID(number, 1));
            case 15 -> {
                int start = out.getWritePos();
                ArrayList<Integer> offsets = new ArrayList<>();
                for (int i = depth > 2 ? 0 : random.nextInt(3); i > 0; i--) {
                    offsets.add(out.getWritePos() - start);
                    append(out, path + "[]", depth + 1, row);
                }
                out.finishWritingArray(start, offsets);
            }
            default -> appendObject(out, path, depth, row);
        }
    }

    private void appendObject(VariantBuilder out, String path, int depth, int row) {
        List<String> keys = new ArrayList<>(depth > 2 ? List.of() : KEYS);
        keys.removeIf(key -> random.nextInt(4) == 0);
        for (int i = depth == 0 && random.nextInt(60) == 0 ? 300 : 0; i > 0; i--) {
            keys.add("k" + i);
        }
        java.util.Collections.shuffle(keys, random);
        int start = out.getWritePos();
        ArrayList<VariantBuilder.FieldEntry> fields = new ArrayList<>();
        for (String key : keys) {
            fields.add(new VariantBuilder.FieldEntry(key, out.addKey(key), out.getWritePos() - start));
            append(out, path + "/" + key, key.startsWith("k") ? 3 : depth + 1, row);
        }
        out.finishWritingObject(start, fields);
    }
}
