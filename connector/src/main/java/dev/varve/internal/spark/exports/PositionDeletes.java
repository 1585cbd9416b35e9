package dev.varve.internal.spark.exports;

import dev.varve.internal.data.TableAccess;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes the files that hide rows of one data file. In Iceberg's format 2 they are position delete files, and
 * a data file can have several. In format 3, a data file has one deletion vector, which replaces all earlier files.
 */
record PositionDeletes(TableAccess destination, int formatVersion) implements Serializable {
    private static final int FIRST_FORMAT_WITH_VECTORS = 3;

    /** The numbers of the hidden rows of a data file: all of them, and by the path of the delete file. */
    record Hidden(RoaringBitmap rows, Map<String, RoaringBitmap> byFile) {
        static Hidden nothing() {
            return new Hidden(new RoaringBitmap(), Map.of());
        }
    }

    /** The paths of the delete files that stay, and the new delete file if there is one. */
    record Update(Set<String> kept, @Nullable DeleteFile added) {}

    Hidden read(ExportedFile file) {
        BaseDeleteLoader loader = new BaseDeleteLoader(delete ->
                HadoopInputFile.fromLocation(delete.location(), delete.fileSizeInBytes(), destination.configuration()));
        Map<String, RoaringBitmap> byFile = new HashMap<>();
        for (DeleteFile delete : file.deletes()) {
            RoaringBitmap rows = new RoaringBitmap();
            loader.loadPositionDeletes(List.of(delete), file.path()).forEach(row -> rows.add(Math.toIntExact(row)));
            byFile.put(delete.location(), rows);
        }
        return new Hidden(RoaringBitmap.or(byFile.values().iterator()), byFile);
    }

    /** Writes what is needed to hide {@code unwanted}, which must include the rows that are already hidden. */
    Update hide(long fragmentId, String dataPath, Hidden hidden, RoaringBitmap unwanted) throws IOException {
        RoaringBitmap rows = RoaringBitmap.andNot(unwanted, hidden.rows());
        Set<String> kept = new HashSet<>(hidden.byFile().keySet());
        if (rows.isEmpty()) {
            return new Update(kept, null);
        }
        boolean vector = formatVersion >= FIRST_FORMAT_WITH_VECTORS;
        OutputFile output = HadoopOutputFile.fromPath(
                destination
                        .paths()
                        .resolve(destination.paths().newDataFile(WrittenFileName.deletesSuffix(fragmentId, vector))),
                destination.configuration());
        if (vector) {
            return new Update(Set.of(), writeVector(output, dataPath, unwanted));
        }
        for (Map.Entry<String, RoaringBitmap> small : SmallFiles.toMerge(
                List.copyOf(hidden.byFile().entrySet()),
                file -> file.getValue().getCardinality(),
                rows.getCardinality())) {
            rows.or(small.getValue());
            kept.remove(small.getKey());
        }
        return new Update(kept, writePositions(output, dataPath, rows));
    }

    /** Puts a new delete file into the partition of its data file. Readers apply it to no other partition. */
    static DeleteFile inPartitionOf(DataFile data, PartitionSpec spec, DeleteFile file) {
        // Readers that do not know the member for the referenced file find it by these bounds.
        Map<Integer, ByteBuffer> bounds = Map.of(
                MetadataColumns.DELETE_FILE_PATH.fieldId(),
                ByteBuffer.wrap(data.location().getBytes(StandardCharsets.UTF_8)));
        FileMetadata.Builder builder = FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withFormat(file.format())
                .withPath(file.location())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withPartition(data.partition())
                .withReferencedDataFile(data.location())
                .withMetrics(new Metrics(file.recordCount(), null, null, null, null, bounds, bounds));
        if (file.format() == FileFormat.PUFFIN) {
            builder.withContentOffset(file.contentOffset()).withContentSizeInBytes(file.contentSizeInBytes());
        }
        return builder.build();
    }

    private static DeleteFile writeVector(OutputFile output, String dataPath, RoaringBitmap rows) throws IOException {
        BaseDVFileWriter writer = new BaseDVFileWriter(() -> output, path -> null);
        try (writer) {
            rows.forEach((int row) -> writer.delete(dataPath, row, PartitionSpec.unpartitioned(), null));
        }
        return writer.result().deleteFiles().get(0);
    }

    private static DeleteFile writePositions(OutputFile output, String dataPath, RoaringBitmap rows)
            throws IOException {
        PositionDeleteWriter<Void> writer = Parquet.writeDeletes(output)
                .withSpec(PartitionSpec.unpartitioned())
                .set(TableProperties.DELETE_PARQUET_COMPRESSION, "zstd")
                .buildPositionWriter();
        try (writer) {
            PositionDelete<Void> delete = PositionDelete.create();
            rows.forEach((int row) -> writer.write(delete.set(dataPath, row)));
        }
        return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .copy(writer.toDeleteFile())
                .withReferencedDataFile(dataPath)
                .build();
    }
}
