using System;
using System.Collections.Generic;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Runtime.CompilerServices;

namespace MopSupport;

/// <summary>A MOP program, as its driver sees it.</summary>
sealed class Workload(Action main, Action clearStatics)
{
    /// <summary>Drops all that a run left: statics and latches.</summary>
    public void Clear()
    {
        clearStatics();
        Threads.CloseLatches();
    }

    /// <summary>Runs the program from the start, until all its threads have ended.</summary>
    public void Run()
    {
        Clear();
        Threads.RunAll(_ => main(), clearStatics);
    }
}

/// <summary>What emitted code calls.</summary>
static unsafe class Mop
{
    public const uint Golden = 0x9e3779b9;
    static Dictionary<string, string> settings;
    static long* tables;
    static MemoryMappedViewAccessor tableView;

    /// <summary>Each argument of the process is NAME=VALUE, for a param.</summary>
    public static void Start(int stackBytes, Action main, Action clearStatics)
    {
        settings = new();
        foreach (string argument in Environment.GetCommandLineArgs()[1..])
        {
            string[] halves = argument.Split('=', 2);
            settings[halves[0]] = halves[^1];
        }
        clearStatics(); // It initialises every class that has a param.
        foreach (string name in settings.Keys)
        {
            Console.Error.WriteLine($"the program has no param called {name}");
            Environment.Exit(2);
        }
        string tableFile = Path.Combine(AppContext.BaseDirectory, "tables.bin");
        if (File.Exists(tableFile)) MapTables(tableFile);
        Threads.StackBytes = stackBytes;
        Driver.Drive(new Workload(main, clearStatics));
    }

    static void MapTables(string path)
    {
        const MemoryMappedFileAccess Read = MemoryMappedFileAccess.Read;
        using var file = MemoryMappedFile.CreateFromFile(File.OpenRead(path), null, 0, Read, default, false);
        tableView = file.CreateViewAccessor(0, 0, Read);
        tables = (long*)tableView.SafeMemoryMappedViewHandle.DangerousGetHandle();
    }

    public static long Parameter(string name, long usual) =>
        settings.Remove(name, out string value) ? long.Parse(value) : usual;

    /// <summary>The JIT cannot see what this does with the object, so it must be on the heap.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Escape(object made) { }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T OnHeap<T>(T made) where T : class
    {
        Escape(made);
        return made;
    }

    /// <summary>The object is a root up to here.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Keep(object root) => GC.KeepAlive(root);

    /// <summary>A local's old value is a root until its new one is ready.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T Replace<T>(object old, T fresh) where T : class
    {
        GC.KeepAlive(old);
        return fresh;
    }

    public static void Use(object used) => used.GetType();

    public static WeakReference Weak(object target) => target == null ? null : new WeakReference(target);

    /// <summary>Holds the reference locals of a split method.</summary>
    public static object[] Frame(int slots) => new object[slots];

    public static long[] Integers(int slots) => new long[slots];

    /// <summary>Gives the result, and empties the frame: if it was promoted, it would keep young objects alive.</summary>
    public static object Leave(object[] frame)
    {
        object result = frame[0];
        Array.Clear(frame);
        return result;
    }

    public static int Index(long value) => checked((int)value);

    // The least integer over -1 would throw.
    public static long Divide(long dividend, long divisor) => divisor == -1 ? -dividend : dividend / divisor;

    public static long Remainder(long dividend, long divisor) => divisor == -1 ? 0 : dividend % divisor;

    public static uint Mix(uint bits)
    {
        bits = (bits ^ bits >> 16) * 0x85ebca6b;
        bits = (bits ^ bits >> 13) * 0xc2b2ae35;
        return bits ^ bits >> 16;
    }

    public static long Rand(long seed, long range)
    {
        if (range <= 0) throw new ArithmeticException("rand needs a positive range");
        uint first = Mix((uint)seed ^ Mix((uint)(seed >> 32) + Golden));
        return ((long)(Mix(first + Golden) >> 11) << 32 | first) % range;
    }

    /// <summary>Whether a Loop goes on.</summary>
    public static bool Before(long index, long end, long step)
    {
        if (step == 0) throw new ArithmeticException("a Loop's step cannot be 0");
        return step > 0 ? index < end : index > end;
    }

    /// <summary>A Loop's next index, which never wraps.</summary>
    public static long Advance(long index, long end, long step)
    {
        long next = index + step;
        return next > index == step > 0 ? next : end;
    }

    /// <summary>Steps of xorshift, which never reaches 0, though no compiler knows it.</summary>
    public static void Work(long steps)
    {
        uint bits = 1;
        for (long step = 0; step < steps; ++step)
        {
            bits ^= bits << 13;
            bits ^= bits >> 17;
            bits ^= bits << 5;
        }
        if (bits == 0) throw new InvalidOperationException();
    }

    /// <summary>An entry of a table in tables.bin.</summary>
    public static long Stored(int offset, int length, long index) =>
        new ReadOnlySpan<long>(tables + offset, length)[Index(index)];

    public static void Spawn(Action<Carrier> call, object[] references, long[] integers) =>
        Threads.Spawn(call, references, integers);

    public static void Join() => Threads.Join();

    public static void Signal(long latch) => Threads.Signal(latch);

    public static void Await(long latch) => Threads.Await(latch);
}
