package dev.varve.internal.data.fragments;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.types.MetadataField;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;

/** Computes one metadata column of a fragment from its lineage. */
final class MetadataColumnValues {
    private final OpenFragment fragment;
    private final MetadataField field;
    private final int batchRows;
    private @Nullable WritableColumnVector values;

    MetadataColumnValues(OpenFragment fragment, MetadataField field, int batchRows) {
        this.fragment = fragment;
        this.field = field;
        this.batchRows = batchRows;
    }

    /**
     * Computes the values at some ascending positions.
     *
     * @param spilled the values of the field's hidden column at those positions, or null if the fragment has no such
     *     column
     */
    WritableColumnVector at(int[] positions, int rows, @Nullable ColumnVector spilled) {
        if (values == null) {
            values = SparkTypes.vector(field.field().type(), batchRows);
        }
        WritableColumnVector vector = values;
        RowLineage lineage = fragment.fragment().lineage();
        switch (field) {
            case FRAGMENT -> vector.putLongs(0, rows, fragment.fragment().id());
            case INSERT_TIME -> vector.putLongs(0, rows, lineage.insertTime());
            case CREATED_AT_VERSION -> vector.putLongs(0, rows, lineage.createdAt());
            case UPDATED_AT_VERSION -> vector.putLongs(0, rows, lineage.updatedAt());
            case POSITION, ROW_ID -> {
                long first = field == MetadataField.ROW_ID ? lineage.firstRowId() : 0;
                for (int i = 0; i < rows; i++) {
                    vector.putLong(i, first + positions[i]);
                }
            }
        }
        for (int i = 0; spilled != null && i < rows; i++) {
            if (!spilled.isNullAt(i)) {
                vector.putLong(i, spilled.getLong(i));
            }
        }
        if (field == MetadataField.UPDATED_AT_VERSION) {
            applyUpdateVersions(vector, positions, rows);
        }
        return vector;
    }

    /**
     * Raises each row's version to that of the latest UPDATE or MERGE that wrote a data file or an overlay for the row.
     */
    private void applyUpdateVersions(WritableColumnVector vector, int[] positions, int rows) {
        FragmentFiles files = fragment.fragment().files();
        long dataFileVersion = files.data().stream()
                .filter(DataFile::statement)
                .mapToLong(DataFile::dataVersion)
                .max()
                .orElse(0);
        for (int i = 0; i < rows; i++) {
            vector.putLong(i, Math.max(vector.getLong(i), dataFileVersion));
        }
        for (Overlay overlay : files.overlays()) {
            if (overlay.file().statement() && overlay.file().dataVersion() > dataFileVersion) {
                PeekableIntIterator covered = fragment.coverage(overlay).getIntIterator();
                for (int i = 0; i < rows; i++) {
                    covered.advanceIfNeeded(positions[i]);
                    if (covered.hasNext() && covered.peekNext() == positions[i]) {
                        vector.putLong(
                                i, Math.max(vector.getLong(i), overlay.file().dataVersion()));
                    }
                }
            }
        }
    }
}
