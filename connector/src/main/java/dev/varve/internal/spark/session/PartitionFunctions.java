package dev.varve.internal.spark.session;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Type;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A catalog of the partition transforms, which Spark needs in order to cluster writes and to join without a shuffle. */
public class PartitionFunctions implements FunctionCatalog {
    private String name = "varve";

    @Override
    public void initialize(String catalogName, CaseInsensitiveStringMap options) {
        name = catalogName;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
        return Stream.of("bucket", "years", "months", "days", "hours")
                .filter(unused -> namespace.length == 0)
                .map(function -> Identifier.of(namespace, function))
                .toArray(Identifier[]::new);
    }

    @Override
    public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
        return PartitionTransforms.kind(function.name())
                .filter(kind -> kind != PartitionField.Kind.IDENTITY && function.namespace().length == 0)
                .map(Unbound::new)
                .orElseThrow(() -> new NoSuchFunctionException(function));
    }

    private record Unbound(PartitionField.Kind kind) implements UnboundFunction {
        @Override
        public BoundFunction bind(StructType input) {
            if (input.size() != (kind.isTime() ? 1 : 2)) {
                throw new UnsupportedOperationException(description());
            }
            Type source = SparkTypes.type(name(), input.fields()[input.size() - 1].dataType());
            if (kind.isTime()
                    ? !source.isTime()
                    : !source.isOrdered() || source.isFloating() || source.kind() == Type.Kind.BOOLEAN) {
                throw new UnsupportedOperationException(description());
            }
            return new PartitionFunction(kind, source);
        }

        @Override
        public String description() {
            return kind.isTime()
                    ? name() + "(time): whole " + name() + " since 1970, in UTC"
                    : "bucket(n, value): the value's bucket among n";
        }

        @Override
        public String name() {
            return kind.name().toLowerCase(Locale.ROOT);
        }
    }
}
