package dev.varve.internal.spark.imports;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.imported.ImportedFile;
import dev.varve.internal.data.parquet.BatchCutter;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.types.Field;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/** Reads every row of some columns of an imported file. Each row group is decoded from its start, with no skipping. */
final class FileBatches {

    private final ImportedFile file;
    private final ColumnReader reader;
    private final BatchCutter cutter;
    private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0], 0);
    private int position;

    FileBatches(ImportedFile file, List<Field> columns) {
        this.file = file;
        ReadBudget budget = ReadBudget.DEFAULT.forColumns(columns, file.footer().rows());
        reader = file.read(columns, budget);
        cutter = new BatchCutter(List.of(reader), columns, budget);
    }

    boolean next() {
        if (position == file.footer().rows()) {
            return false;
        }
        if (!cutter.hasNext()) {
            cutter.select(RoaringBitmap.bitmapOfRange(position, file.groupEnd(position)));
        }
        int rows = cutter.propose();
        cutter.take(rows);
        batch = new ColumnarBatch(reader.next(rows), rows);
        position += batch.numRows();
        return true;
    }

    /** The current batch. It is valid until the next call of {@link #next}. */
    ColumnarBatch batch() {
        return batch;
    }
}
