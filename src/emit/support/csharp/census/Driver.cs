using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace MopSupport;

/// <summary>The census. It counts objects and holds each weakly, or else only measures bytes.</summary>
static class Driver
{
    static readonly bool Counting = Environment.GetEnvironmentVariable("MOP_CENSUS") == "objects";
    static readonly object Lock = new();
    static readonly StringBuilder Lines = new();
    static readonly Dictionary<Type, Kind> Kinds = new();
    static readonly List<(GCHandle Handle, Kind Kind)> Handles = new();
    static int nextSweep = 1 << 16;
    static long overhead;
    static Shape shape;

    sealed class Kind(int number, int tag, Type type)
    {
        public readonly int Number = number;
        public readonly int Tag = tag;
        public readonly List<FieldInfo> StrongFields = StrongFieldsOf(type);
        public readonly Dictionary<int, long> MadeByLength = new();
        public long Kept;

        static List<FieldInfo> StrongFieldsOf(Type type)
        {
            if (type == typeof(object) || type.IsArray) return new();
            FieldInfo[] own = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.DeclaredOnly);
            Array.Sort(own, (a, b) => a.MetadataToken.CompareTo(b.MetadataToken));
            List<FieldInfo> all = StrongFieldsOf(type.BaseType);
            all.AddRange(Array.FindAll(own, it => !it.FieldType.IsValueType && it.FieldType != typeof(WeakReference)));
            return all;
        }
    }

    /// <summary>The canonical hash of a heap graph.</summary>
    sealed class Shape
    {
        public readonly List<object> Objects = new();
        readonly Dictionary<object, int> numbers = new(ReferenceEqualityComparer.Instance);
        uint low;
        uint high;

        void Add(int word)
        {
            low = Mop.Mix(low + (uint)word + Mop.Golden);
            high = Mop.Mix(high + low);
        }

        public void Meet(object met)
        {
            if (met != null && numbers.TryAdd(met, Objects.Count + 1)) Objects.Add(met);
            Add(met == null ? 0 : numbers[met]);
        }

        public ulong Walk()
        {
            for (int next = 0; next < Objects.Count; ++next)
            {
                object holder = Objects[next];
                Kind kind = Kinds[holder.GetType()];
                Add(kind.Tag);
                if (holder is Array array) Add(array.Length);
                foreach (object element in holder as object[] ?? []) Meet(element);
                foreach (FieldInfo slot in kind.StrongFields) Meet(slot.GetValue(holder));
            }
            return (ulong)high << 32 | low;
        }
    }

    public static void Drive(Workload workload)
    {
        workload.Run();
        if (Counting) return;
        // The first run loaded types, which allocates.
        long before = GC.GetTotalAllocatedBytes(precise: true);
        workload.Run();
        long bytes = GC.GetTotalAllocatedBytes(precise: true) - before;
        Lines.AppendLine($"bytes {bytes}");
    }

    public static long EventBegin() => 0;

    public static void EventEnd(long begin) { }

    public static void ThreadEnd() { }

    public static void Overhead(long most)
    {
        if (Counting) Interlocked.Add(ref overhead, most);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T Count<T>(int number, int tag, T made) where T : class
    {
        if (Counting) Record(number, tag, made);
        return made;
    }

    static void Record(int number, int tag, object made)
    {
        lock (Lock)
        {
            if (!Kinds.TryGetValue(made.GetType(), out Kind kind))
            {
                Kinds[made.GetType()] = kind = new Kind(number, tag, made.GetType());
            }
            int length = (made as Array)?.Length ?? 0;
            kind.MadeByLength[length] = kind.MadeByLength.GetValueOrDefault(length) + 1;
            Handles.Add((GCHandle.Alloc(made, GCHandleType.Weak), kind));
            if (Handles.Count >= nextSweep) Sweep();
        }
    }

    static void Sweep()
    {
        GC.Collect();
        Handles.RemoveAll(entry =>
        {
            if (entry.Handle.Target != null) return false;
            entry.Handle.Free();
            return true;
        });
        nextSweep = 2 * Handles.Count + (1 << 18);
    }

    public static void ShapeBegin()
    {
        if (!Counting) return;
        Monitor.Enter(Lock);
        shape = new Shape();
    }

    public static void ShapeRoot(object root)
    {
        if (Counting) shape.Meet(root);
    }

    public static void ShapeEnd(int line)
    {
        if (!Counting) return;
        ulong hash = shape.Walk();
        Lines.AppendLine($"shape {line} {shape.Objects.Count} {hash}");
        shape = null;
        Monitor.Exit(Lock);
    }

    public static void Report()
    {
        if (Counting)
        {
            Sweep();
            foreach (var entry in Handles) ++entry.Kind.Kept;
            foreach (Kind kind in Kinds.Values)
            {
                foreach (var (length, count) in kind.MadeByLength) Lines.AppendLine($"made {kind.Number} {length} {count}");
                Lines.AppendLine($"kept {kind.Number} {kind.Kept}");
            }
            Lines.AppendLine($"overhead {overhead}");
        }
        File.WriteAllText(Environment.GetEnvironmentVariable("MOP_CENSUS_FILE"), Lines.ToString());
    }
}
