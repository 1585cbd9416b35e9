package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.types.Type;
import java.util.Objects;
import java.util.concurrent.Callable;

/** The errors of an import. After each of them, the table and the source are unchanged. */
final class ImportErrors {
    static final String MISMATCH = "VARVE_IMPORT_MISMATCH";

    private ImportErrors() {}

    /** Runs a step on one source file, and names the file and the cause if anything in it cannot be read. */
    static <T> T reading(String path, Callable<T> step) {
        try {
            return step.call();
        } catch (VarveException e) {
            throw e;
        } catch (Exception e) {
            throw VarveException.of(
                    "VARVE_UNREADABLE_SOURCE",
                    "Cannot import " + path + ": "
                            + Objects.requireNonNullElse(e.getMessage(), e.toString())
                                    .strip()
                                    .replaceFirst("\\.?$", "."),
                    "Nothing was imported. Correct the file, or move it out of the source.",
                    e);
        }
    }

    static VarveException mismatch(String source, String cause) {
        return VarveException.of(
                MISMATCH,
                "Cannot import " + source + ": " + cause + ".",
                "Nothing was imported. Change the table with ALTER TABLE, or convert the rows with INSERT ... SELECT.");
    }

    static VarveException noSuchColumn(String source, String column) {
        return mismatch(source, "the table has no column " + column);
    }

    static VarveException wrongType(String source, String column, Type found, Type wanted) {
        return mismatch(
                source,
                column + " is " + SparkTypes.stored(found).sql() + " there, and "
                        + SparkTypes.stored(wanted).sql() + " in the table");
    }
}
