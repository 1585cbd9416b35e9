package dev.varve.it;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet files in the ways that other programs do, as sources for the tests of imports. */
final class SourceParquetFiles {
    private static final Configuration HADOOP = new Configuration();

    private SourceParquetFiles() {}

    static Path write(Path file, String fields, WriterVersion version, int rows, ObjIntConsumer<Group> fill)
            throws IOException {
        return write(file, fields, version, rows, 7, fill);
    }

    /** Writes about 15 pages to a row group. The first version gets dictionaries, the second deltas. */
    static Path write(
            Path file, String fields, WriterVersion version, int rows, int pageRows, ObjIntConsumer<Group> fill)
            throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message source {" + fields + "}");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(output(file))
                .withConf(HADOOP)
                .withType(schema)
                .withWriterVersion(version)
                .withDictionaryEncoding(version == WriterVersion.PARQUET_1_0)
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withPageRowCountLimit(pageRows)
                .withMinRowCountForPageSizeCheck(1)
                .withRowGroupSize(140L * pageRows * schema.getColumns().size())
                .build()) {
            for (int row = 0; row < rows; row++) {
                Group group = new SimpleGroup(schema);
                fill.accept(group, row);
                writer.write(group);
            }
        }
        return file;
    }

    /** Writes {@code id} and {@code list}, which holds {@code id % 9} copies of the id, in pages that end within rows. */
    static Path writeWithSplitRows(Path file, int rows) throws IOException {
        MessageType schema =
                MessageTypeParser.parseMessageType("message source { required int32 id; repeated int32 list; }");

        ParquetFileWriter writer =
                new ParquetFileWriter(output(file), schema, ParquetFileWriter.Mode.CREATE, 1 << 20, 0, 64, 64, false);
        writer.start();
        writer.startBlock(rows);
        writeColumn(
                writer,
                schema.getColumns().get(0),
                IntStream.range(0, rows).mapToObj(id -> new Cell(id, 0, 0)).toList());
        writeColumn(
                writer,
                schema.getColumns().get(1),
                IntStream.range(0, rows)
                        .boxed()
                        .flatMap(id -> IntStream.range(0, Math.max(1, id % 9))
                                .mapToObj(element -> new Cell(id, Math.min(element, 1), Math.min(id % 9, 1))))
                        .toList());
        writer.endBlock();
        writer.end(Map.of());
        return withoutIndexes(file);
    }

    private record Cell(int value, int repetition, int definition) {}

    /** Parquet's own column writer ends a page only where a row ends. */
    private static void writeColumn(ParquetFileWriter writer, ColumnDescriptor column, List<Cell> cells)
            throws IOException {
        ParquetProperties properties =
                ParquetProperties.builder().withDictionaryEncoding(false).build();
        writer.startColumn(column, cells.size(), CompressionCodecName.UNCOMPRESSED);
        for (int from = 0; from < cells.size(); from += 17) {
            List<Cell> page = cells.subList(from, Math.min(from + 17, cells.size()));
            ValuesWriter repetitions = properties.newRepetitionLevelWriter(column);
            ValuesWriter definitions = properties.newDefinitionLevelWriter(column);
            ValuesWriter values = properties.newValuesWriter(column);
            for (Cell cell : page) {
                repetitions.writeInteger(cell.repetition);
                definitions.writeInteger(cell.definition);
                if (cell.definition == column.getMaxDefinitionLevel()) {
                    values.writeInteger(cell.value);
                }
            }
            BytesInput bytes = BytesInput.concat(repetitions.getBytes(), definitions.getBytes(), values.getBytes());
            writer.writeDataPage(
                    page.size(),
                    (int) bytes.size(),
                    bytes,
                    org.apache.parquet.column.statistics.Statistics.createStats(column.getPrimitiveType()),
                    page.size(),
                    Encoding.RLE,
                    Encoding.RLE,
                    Encoding.PLAIN);
        }
        writer.endColumn();
    }

    static Path withoutIndexes(Path file) throws IOException {
        return editChunks(file, chunk -> {
            chunk.unsetOffset_index_offset();
            chunk.unsetOffset_index_length();
            chunk.unsetColumn_index_offset();
            chunk.unsetColumn_index_length();
        });
    }

    static Path editChunks(Path file, Consumer<ColumnChunk> edit) throws IOException {
        return editFooter(
                file,
                footer -> footer.getRow_groups()
                        .forEach(group -> group.getColumns().forEach(edit)));
    }

    static Path editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int start = bytes.length
                - 8
                - ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, bytes.length - start));
        edit.accept(footer);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(bytes, 0, start);
        Util.writeFileMetaData(footer, out);
        out.writeBytes(ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(out.size() - start)
                .array());
        out.write(bytes, bytes.length - 4, 4);
        Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
        return Files.write(file, out.toByteArray());
    }

    private static HadoopOutputFile output(Path file) throws IOException {
        return HadoopOutputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), HADOOP);
    }
}
