using System;
using System.Collections.Generic;
using System.Threading;

namespace MopSupport;

/// <summary>A thread of the program, with its arguments.</summary>
sealed class Carrier
{
    public Action<Carrier> Call;
    public object[] References;
    public long[] Integers;
    public Carrier Parent;
    public int Children;
    public Threads.Gate Joining;

    /// <summary>Gives the argument up, so that only the thread's own local holds it.</summary>
    public object Take(int index)
    {
        object argument = References[index];
        References[index] = null;
        return argument;
    }
}

/// <summary>Threads and latches. It counts the threads that can run, so a deadlock is a fault and not a hang.</summary>
static class Threads
{
    public static int StackBytes;

    static readonly object Lock = new();
    static readonly object Halting = new();
    /// <summary>The open latches, 64 to an entry.</summary>
    static readonly Dictionary<long, long> Opened = new();
    static readonly Dictionary<long, Gate> Awaited = new();
    [ThreadStatic] static Carrier current;
    static Action makeRoom;
    static ManualResetEventSlim allEnded;
    static int alive;
    static int runnable;

    /// <summary>Its methods need the lock.</summary>
    public sealed class Gate : ManualResetEventSlim
    {
        int waiters;

        public Gate ExpectWaiter()
        {
            ++waiters;
            StopRunning();
            return this;
        }

        public void Open()
        {
            runnable += waiters;
            Set();
        }
    }

    static void StopRunning()
    {
        if (--runnable == 0) throw new InvalidOperationException("deadlock: no thread is left to signal a latch");
    }

    public static void RunAll(Action<Carrier> main, Action clearStatics)
    {
        makeRoom = clearStatics;
        allEnded = new();
        Spawn(main, null, null);
        allEnded.Wait();
    }

    public static void Spawn(Action<Carrier> call, object[] references, long[] integers)
    {
        lock (Lock)
        {
            ++alive;
            ++runnable;
            if (current != null) ++current.Children;
        }
        var carrier = new Carrier { Call = call, References = references, Integers = integers, Parent = current };
        new Thread(Run, StackBytes) { Name = "mop" }.Start(carrier);
    }

    static void Run(object carrier)
    {
        try
        {
            current = (Carrier)carrier;
            current.Call(current);
            Driver.ThreadEnd();
            End(current.Parent);
        }
        catch (Exception fault)
        {
            lock (Halting) // The first fault ends the process.
            {
                bool ranOut = fault is OutOfMemoryException;
                makeRoom();
                Console.Error.WriteLine(ranOut ? "out of memory" : fault.ToString());
                Environment.Exit(ranOut ? 3 : 1);
            }
        }
    }

    static void End(Carrier parent)
    {
        lock (Lock)
        {
            if (parent != null && --parent.Children == 0)
            {
                parent.Joining?.Open();
                parent.Joining = null;
            }
            if (--alive > 0)
            {
                StopRunning();
                return;
            }
            runnable = 0;
            allEnded.Set();
        }
    }

    public static void Join()
    {
        Gate gate;
        lock (Lock)
        {
            if (current.Children == 0) return;
            gate = current.Joining = new Gate().ExpectWaiter();
        }
        gate.Wait();
    }

    public static void Signal(long latch)
    {
        lock (Lock)
        {
            Opened[latch >> 6] = Opened.GetValueOrDefault(latch >> 6) | 1L << (int)latch;
            if (Awaited.Remove(latch, out Gate gate)) gate.Open();
        }
    }

    public static void Await(long latch)
    {
        Gate gate;
        lock (Lock)
        {
            if ((Opened.GetValueOrDefault(latch >> 6) & 1L << (int)latch) != 0) return;
            if (!Awaited.TryGetValue(latch, out gate)) Awaited[latch] = gate = new Gate();
            gate.ExpectWaiter();
        }
        gate.Wait();
    }

    public static void CloseLatches()
    {
        lock (Lock) Opened.Clear();
    }
}
