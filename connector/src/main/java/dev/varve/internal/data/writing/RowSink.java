package dev.varve.internal.data.writing;

import dev.varve.internal.metadata.NewFragment;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes the new rows of one task to fragments. */
public interface RowSink {
    void write(InternalRow row) throws IOException;

    List<NewFragment> finish() throws IOException;
}
