package io.quorate.sql.h2.internals;

import io.quorate.LocalFailureException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reaches H2's private fields and constructors by reflection. They are those of the one version of H2 that the service
 * is built for. If one is missing, the replica stops with a {@link LocalFailureException}.
 */
public final class H2Reflection {
    private H2Reflection() {}

    public static Field field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw unknownBuild(e);
        }
    }

    /** Finds a field of a class that is not public, and so is given by its name. */
    public static Field field(String owner, String name) {
        try {
            return field(Class.forName(owner), name);
        } catch (ClassNotFoundException e) {
            throw unknownBuild(e);
        }
    }

    public static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw unknownBuild(e);
        }
    }

    public static void set(Field field, Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw unknownBuild(e);
        }
    }

    static <T> Constructor<T> constructor(Class<T> owner, Class<?> parameter) {
        try {
            Constructor<T> constructor = owner.getDeclaredConstructor(parameter);
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException e) {
            throw unknownBuild(e);
        }
    }

    static <T> T create(Constructor<T> constructor, Object argument) {
        try {
            return constructor.newInstance(argument);
        } catch (ReflectiveOperationException e) {
            throw unknownBuild(e);
        }
    }

    private static LocalFailureException unknownBuild(ReflectiveOperationException cause) {
        return new LocalFailureException("H2 is not the build that the service was made for", cause);
    }
}
