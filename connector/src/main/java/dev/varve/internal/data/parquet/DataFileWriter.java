package dev.varve.internal.data.parquet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.RowCopier;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.variants.Shredding;
import dev.varve.internal.variants.ShreddingChooser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes a data file or an overlay through a {@link ParquetOutput}, whose methods it repeats. If the file has {@code VARIANT}
 * columns, it holds the first rows back until they have shown how to shred those columns.
 */
public final class DataFileWriter {
    /** Only rows that have a variant count. */
    private static final int SAMPLE_ROWS = 2048;

    private static final long SAMPLE_BYTES = 4 << 20;

    /** The heap that a held row takes besides its content. */
    private static final int ROW_OVERHEAD_BYTES = 64;

    /** The columns of a file share this many shredded paths. Each path takes up to two Parquet columns. */
    private static final int MAX_PATHS = 128;

    private final NewTableFile file;
    private final List<Field> fields;
    private final int[] ordinals;
    private final TableSettings settings;
    private final Configuration hadoop;

    /** The indexes in {@code fields} of the columns to shred. */
    private final int[] variants;

    private final List<@Nullable UnsafeRow> sample = new ArrayList<>();
    private @Nullable RowCopier copier;
    private int sampledVariantRows;
    private long sampledBytes;
    private int filesSharingMemory = 1;
    private boolean indexed = true;

    /** Null until the sample is complete. */
    private @Nullable ParquetOutput output;

    public DataFileWriter(
            NewTableFile file, List<Field> fields, int[] ordinals, TableSettings settings, Configuration hadoop) {
        this.file = file;
        this.fields = fields;
        this.ordinals = ordinals;
        this.settings = settings;
        this.hadoop = hadoop;
        variants = IntStream.range(0, fields.size())
                .filter(i -> settings.shredsVariants() && fields.get(i).type().kind() == Type.Kind.VARIANT)
                .toArray();
    }

    public void write(@Nullable InternalRow row) throws IOException {
        if (output != null || variants.length == 0) {
            output().write(row);
            return;
        }
        sample.add(row == null ? null : hold(row));
        sampledBytes += ROW_OVERHEAD_BYTES;
        if (sampledVariantRows >= SAMPLE_ROWS
                || sampledBytes >= Math.min(SAMPLE_BYTES / filesSharingMemory, settings.targetFragmentSize())) {
            output();
        }
    }

    public void write(ColumnarBatch batch, int from, int to) throws IOException {
        int row = from;
        for (; row < to && output == null; row++) {
            write(batch.getRow(row));
        }
        if (row < to) {
            output().write(batch, row, to);
        }
    }

    public DataFileWriter withoutSearchIndex() {
        indexed = false;
        if (output != null) {
            output.withoutSearchIndex();
        }
        return this;
    }

    public void shareMemoryAmong(int files) {
        filesSharingMemory = files;
        if (output != null) {
            output.shareMemoryAmong(files);
        }
    }

    public int rows() {
        return output == null ? sample.size() : output.rows();
    }

    /** The sample does not count, because it is smaller than a fragment. */
    public long bytes() {
        return output == null ? 0 : output.bytes();
    }

    public ParquetOutput.Written finish(boolean statement, @Nullable RoaringBitmap coverage) throws IOException {
        return output().finish(statement, coverage);
    }

    private UnsafeRow hold(InternalRow row) {
        if (copier == null) {
            copier = new RowCopier(SparkTypes.stored(fields), ordinals);
        }
        UnsafeRow copy = copier.copy(row);
        sampledBytes += copy.getSizeInBytes();
        sampledVariantRows += Arrays.stream(variants).allMatch(i -> copy.isNullAt(ordinals[i])) ? 0 : 1;
        return copy;
    }

    /** Ends the sampling if it has not ended yet. */
    private ParquetOutput output() throws IOException {
        if (output != null) {
            return output;
        }
        ParquetOutput started = new ParquetOutput(file, fields, ordinals, chooseShreddings(), settings, hadoop);
        started.shareMemoryAmong(filesSharingMemory);
        output = indexed ? started : started.withoutSearchIndex();
        for (UnsafeRow row : sample) {
            started.write(row);
        }
        sample.clear();
        copier = null;
        return started;
    }

    private Map<Integer, Shredding> chooseShreddings() {
        Map<Integer, Shredding> shreddings = new HashMap<>();
        for (int i : variants) {
            ShreddingChooser chooser = new ShreddingChooser();
            for (UnsafeRow row : sample) {
                if (row != null && !row.isNullAt(ordinals[i])) {
                    byte[][] valueAndMetadata = SparkLine.variant(row, ordinals[i]);
                    chooser.add(valueAndMetadata[0], valueAndMetadata[1]);
                }
            }
            shreddings.put(fields.get(i).id(), chooser.choose(MAX_PATHS / variants.length));
        }
        shreddings.values().removeIf(Shredding::isNone);
        return shreddings;
    }
}
