package dev.sortie.internal.rdd;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.util.Utils;

/** The application's Kryo, made to take unregistered classes and those that are newer than it. */
final class ValueKryo {
  /** Kryo would read these by adding to them. */
  private static final List<String> UNMODIFIABLE =
      List.of(
          "java.util.ImmutableCollections$AbstractImmutableCollection",
          "java.util.ImmutableCollections$AbstractImmutableMap",
          "java.util.Collections$UnmodifiableCollection",
          "java.util.Collections$UnmodifiableMap");

  private ValueKryo() {}

  static Kryo create() {
    Kryo kryo = new KryoSerializer(SparkEnv.get().conf()).newKryo();
    kryo.setRegistrationRequired(false);
    kryo.addDefaultSerializer(Record.class, (unused, type) -> new RecordSerializer(type));
    for (String name : UNMODIFIABLE) {
      kryo.addDefaultSerializer(Utils.classForName(name, false, false), new JavaSerializer());
    }
    return kryo;
  }

  /** Kryo would set a record's fields, which the JVM forbids. */
  private static final class RecordSerializer extends Serializer<Object> {
    private final Method[] accessors;
    private final Constructor<?> constructor;

    RecordSerializer(Class<?> type) {
      RecordComponent[] parts = type.getRecordComponents();
      accessors = Stream.of(parts).map(RecordComponent::getAccessor).toArray(Method[]::new);
      try {
        constructor =
            type.getDeclaredConstructor(
                Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
      } catch (NoSuchMethodException e) {
        throw new KryoException(e);
      }
      AccessibleObject.setAccessible(accessors, true);
      constructor.setAccessible(true);
    }

    @Override
    public void write(Kryo kryo, Output out, Object value) {
      try {
        for (Method accessor : accessors) {
          kryo.writeClassAndObject(out, accessor.invoke(value));
        }
      } catch (ReflectiveOperationException e) {
        throw new KryoException(e);
      }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<Object> type) {
      Object[] parts = new Object[accessors.length];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = kryo.readClassAndObject(in);
      }
      try {
        return constructor.newInstance(parts);
      } catch (ReflectiveOperationException e) {
        throw new KryoException(e);
      }
    }
  }
}
