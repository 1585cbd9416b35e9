package dev.varve.internal.data.parquet;

import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/** Parses the footer and the page indexes of any Parquet file. */
public final class ParquetFooters {
    /** A file ends with the footer's length and a magic number, which take this many bytes. */
    public static final int TRAILER_BYTES = 8;

    /** Parquet 1.18 cannot parse a footer unless its converter is given options. */
    private static final ParquetMetadataConverter CONVERTER =
            new ParquetMetadataConverter(ParquetReadOptions.builder().build());

    private ParquetFooters() {}

    public static ParquetMetadata readFooter(InputStream in) throws IOException {
        return CONVERTER.readParquetMetadata(in, ParquetMetadataConverter.NO_FILTER);
    }

    /**
     * Parses the footer of a file that Varve wrote, without the annotation of its shredded variants. Older Parquet libraries
     * fail on that annotation, even if the table has since dropped the column.
     */
    static ParquetMetadata readOwnFooter(InputStream in) throws IOException {
        FileMetaData footer = Util.readFileMetaData(in);
        for (SchemaElement field : footer.getSchema()) {
            LogicalType annotation = field.getLogicalType();
            if (annotation != null && field.isSetNum_children() && !annotation.isSetLIST() && !annotation.isSetMAP()) {
                field.unsetLogicalType();
            }
        }
        return CONVERTER.fromParquetMetadata(footer);
    }

    public static OffsetIndex readOffsetIndex(InputStream in) throws IOException {
        return ParquetMetadataConverter.fromParquetOffsetIndex(Util.readOffsetIndex(in));
    }

    public static ColumnIndex readColumnIndex(ColumnChunkMetaData chunk, InputStream in) throws IOException {
        return ParquetMetadataConverter.fromParquetColumnIndex(chunk.getPrimitiveType(), Util.readColumnIndex(in));
    }
}
