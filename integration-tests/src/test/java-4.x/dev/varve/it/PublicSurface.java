package dev.varve.it;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.config.OptionNames;
import dev.varve.internal.config.Options;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.spark.procedures.Parameter;
import dev.varve.internal.spark.procedures.Routine;
import dev.varve.internal.types.MetadataField;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Lists what programs may rely on, one fact to a line. A release's list is made with it too. */
public final class PublicSurface {
    private static final Pattern PUBLIC_SOURCE =
            Pattern.compile(".*/main/java(?:-4\\.x)?/(dev/varve/(?:spark/|partitioning/)?[A-Z]\\w*)\\.java");
    private static final Pattern CODE_OR_SETTING =
            Pattern.compile("\"(VARVE_[A-Z_]+|spark\\.varve\\.[\\w.]+|materialize\\.\\w+)\"");

    private static final Pattern QUOTED_WORD = Pattern.compile("\"([\\w-]+)\"");

    private PublicSurface() {}

    /** The session's current namespace is one of a Varve catalog. The checkout is that of the classes in use. */
    public static SortedSet<String> lines(SparkSession spark, Path checkout)
            throws IOException, ReflectiveOperationException {
        SortedSet<String> lines = new TreeSet<>();
        for (File source :
                FileUtils.listFiles(checkout.resolve("connector/src/main").toFile(), new String[] {"java"}, true)) {
            Matcher name = PUBLIC_SOURCE.matcher(source.toURI().getPath());
            if (name.matches()) {
                addClass(lines, Class.forName(name.group(1).replace('/', '.')));
            }
            String code = Files.readString(source.toPath());
            QUOTED_WORD
                    .matcher(code)
                    .results()
                    .map(match -> match.group(1))
                    .filter(word -> OptionNames.ours(word).isPresent())
                    .forEach(option -> addOption(lines, option));
            CODE_OR_SETTING
                    .matcher(code)
                    .results()
                    .map(match -> match.group(1))
                    .forEach(text -> lines.add(
                            (text.startsWith("VARVE") ? "error " : text.startsWith("spark") ? "setting " : "property ")
                                    + text));
        }
        Routine.all().forEach(routine -> addProcedure(lines, routine));
        addTables(lines, spark);

        for (java.lang.reflect.Field constant : TableProperties.class.getFields()) {
            if (constant.get(null) instanceof String property && TableProperties.isKnown(property)) {
                lines.add("property " + property);
            }
        }
        return lines;
    }

    private static void addClass(Set<String> lines, Class<?> type) {
        if (!Modifier.isPublic(type.getModifiers())) {
            return;
        }
        List<String> facts = new ArrayList<>(List.of(type.isInterface() ? "is an interface" : "is a class"));
        Stream.concat(ClassUtils.getAllSuperclasses(type).stream(), ClassUtils.getAllInterfaces(type).stream())
                .filter(parent -> parent.getName().startsWith("dev.varve.")
                        || Set.of(RuntimeException.class, Serializable.class, Comparable.class)
                                .contains(parent))
                .forEach(parent -> facts.add("is a " + parent.getName()));
        Arrays.stream(type.getConstructors()).forEach(constructor -> facts.add("new" + parameters(constructor)));
        Arrays.stream(type.getMethods())
                .filter(method ->
                        method.getDeclaringClass().getName().startsWith("dev.varve.") && !method.isSynthetic())
                .forEach(method -> facts.add((Modifier.isStatic(method.getModifiers()) ? "static " : "")
                        + method.getName() + parameters(method) + " "
                        + method.getReturnType().getTypeName()));
        Arrays.stream(type.getFields())
                .filter(field -> field.getDeclaringClass().getName().startsWith("dev.varve.")
                        && !field.getDeclaringClass().getName().contains(".internal."))
                .forEach(field ->
                        facts.add(field.getName() + " " + field.getType().getTypeName()));
        facts.stream()
                .filter(fact -> !fact.contains(".internal."))
                .forEach(fact -> lines.add("java " + type.getName() + " " + fact));
        Arrays.stream(type.getDeclaredClasses()).forEach(nested -> addClass(lines, nested));
    }

    private static String parameters(java.lang.reflect.Executable code) {
        return Arrays.stream(code.getParameterTypes())
                .map(Class::getTypeName)
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** Positions count, since callers pass arguments and read columns by them. */
    private static void addProcedure(Set<String> lines, Routine routine) {
        String prefix = "procedure " + routine.name();
        List<Parameter> parameters = routine.parameters();
        for (int i = 0; i < parameters.size(); i++) {
            lines.add(prefix + " argument " + i + " " + parameters.get(i).name() + " "
                    + parameters.get(i).type().catalogString());
        }
        lines.add(prefix + " requires "
                + parameters.stream()
                        .filter(Parameter::required)
                        .map(Parameter::name)
                        .toList());
        addColumns(lines, prefix, StructType.fromDDL(routine.result()));
    }

    private static void addTables(Set<String> lines, SparkSession spark) {
        spark.sql("CREATE TABLE surface (id INT)");
        String table = spark.catalog().currentDatabase() + ".surface";
        for (String name : List.of("changes", "files", "fragments", "manifests", "partitions", "refs", "snapshots")) {
            addColumns(lines, "table " + name, spark.table(table + "." + name).schema());
        }
        for (MetadataField field : MetadataField.values()) {
            lines.add("metadata-column " + field.columnName() + " "
                    + spark.table(table)
                            .select(field.columnName())
                            .schema()
                            .apply(0)
                            .dataType()
                            .catalogString());
        }
        spark.sql("DROP TABLE surface");
    }

    private static void addColumns(Set<String> lines, String prefix, StructType columns) {
        for (int i = 0; i < columns.size(); i++) {
            lines.add(prefix + " column " + i + " " + columns.apply(i).name() + " "
                    + columns.apply(i).dataType().catalogString());
        }
    }

    private static void addOption(Set<String> lines, String option) {
        Map<String, String> given = Map.of(option, "1");
        if (catchThrowable(() -> Options.forRead(given)) == null) {
            lines.add("read-option " + option);
        }
        if (catchThrowable(() -> Options.forWrite(given)) == null) {
            lines.add("write-option " + option);
        }
    }
}
