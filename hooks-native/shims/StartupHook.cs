// The .NET hook. gb compiles it where an SDK is installed, against the core library alone, so that
// a start loads nothing more.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

internal static class StartupHook
{
    private const int MostRelated = 24;

    public static void Initialize()
    {
        AppDomain.CurrentDomain.UnhandledException += OnUnhandled;
        TaskScheduler.UnobservedTaskException += OnUnobserved;
        if (Environment.GetEnvironmentVariable("GB_DEBUG") != null)
        {
            LogStart();
        }
    }

    // Apart, so that a start without the log compiles none of it.
    private static void LogStart() => Log("armed .NET " + Environment.Version);

    private static void OnUnhandled(object sender, UnhandledExceptionEventArgs e) => Capture(e.ExceptionObject as Exception, "unhandled", false);

    private static void OnUnobserved(object? sender, UnobservedTaskExceptionEventArgs e) =>
        Capture(e.Exception.InnerExceptions.Count == 1 ? e.Exception.InnerException : e.Exception, "task", true);

    private static unsafe void Capture(Exception? error, string source, bool survived)
    {
        try
        {
            var spend = (delegate* unmanaged[Cdecl]<long, int>)Native("gb_spend");
            if (survived && spend(0) == 0)
            {
                return;
            }
            long started = Stopwatch.GetTimestamp();
            var capture = (delegate* unmanaged[Cdecl]<byte*, byte*, void*, void*, int>)Native("gb_capture");
            var places = new StringBuilder();
            int room = MostRelated;
            string draft = "{\"language\":\"csharp\",\"aborts\":true,\"source\":" + Quote(source) + ",\"survived\":" + (survived ? "true" : "false")
                + ",\"thread\":" + Quote(Thread.CurrentThread.Name ?? "main")
                + ",\"values_missing\":\".NET gives locals only to a debugger\""
                + ",\"process\":{\"runtime\":" + Quote("dotnet " + Environment.Version)
                + ",\"argv\":[" + string.Join(",", Array.ConvertAll(Environment.GetCommandLineArgs(), Quote)) + "]}"
                + ",\"thrown\":" + Describe(error!, places, ref room) + "}";
            spend((long)((Stopwatch.GetTimestamp() - started) * 1e9 / Stopwatch.Frequency));
            fixed (byte* site = Bytes(places.ToString()), text = Bytes(draft))
            {
                capture(site, text, null, null);
            }
        }
        catch (Exception failure)
        {
            Log("the capture failed with " + failure.GetType());
        }
    }

    private static unsafe void Log(string text)
    {
        try
        {
            fixed (byte* part = Bytes("dotnet"), line = Bytes(text))
            {
                ((delegate* unmanaged[Cdecl]<byte*, byte*, void>)Native("gb_log"))(part, line);
            }
        }
        catch (Exception)
        {
            // The program goes on as if gb were absent.
        }
    }

    private static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text + "\0");

    private static IntPtr Native(string function)
    {
        string library = System.IO.Path.GetDirectoryName(typeof(StartupHook).Assembly.Location) + "/../native/libgalaxy_brain.so";
        return NativeLibrary.GetExport(NativeLibrary.Load(library), function);
    }

    // Its types and frames also go into `places`, which tells the repeats of one failure from another.
    private static string Describe(Exception error, StringBuilder places, ref int room)
    {
        string frames = string.Join(",", Array.ConvertAll(new StackTrace(error, true).GetFrames(), Frame));
        places.Append(error.GetType().FullName).Append(frames);
        var members = new List<string>();
        string cause = "null";
        if (error is AggregateException all)
        {
            for (int at = 0; at < all.InnerExceptions.Count && room-- > 0; at++)
            {
                members.Add(Describe(all.InnerExceptions[at], places, ref room));
            }
        }
        else if (error.InnerException != null && room-- > 0)
        {
            cause = Describe(error.InnerException, places, ref room);
        }
        return "{\"type\":" + Quote(error.GetType().FullName) + ",\"message\":" + Quote(Message(error))
            + ",\"frames\":[" + frames + "],\"members\":[" + string.Join(",", members) + "],\"cause\":" + cause + "}";
    }

    // The property may be the program's own code, and an aggregate's asks each of its members.
    private static string Message(Exception error) =>
        error is not AggregateException && error.GetType().GetProperty("Message")?.DeclaringType?.Assembly == typeof(object).Assembly
            ? error.Message
            : typeof(Exception).GetField("_message", BindingFlags.NonPublic | BindingFlags.Instance)?.GetValue(error) as string ?? "";

    private static string Frame(StackFrame frame)
    {
        MethodBase? method = frame.GetMethod();
        string? name = method?.Name, holder = method?.DeclaringType?.Name, file = frame.GetFileName();
        // An async method or an iterator runs as <Name>d__1.MoveNext.
        if (name == "MoveNext" && holder != null && holder.StartsWith('<'))
        {
            name = holder.Substring(1, holder.LastIndexOf('>') - 1);
        }
        bool isLibrary = file == null || file.StartsWith("/_/", StringComparison.Ordinal);
        return "{\"file\":" + Quote(file) + ",\"line\":" + (file == null ? "null" : frame.GetFileLineNumber().ToString()) + ",\"function\":" + Quote(name)
            + ",\"module\":" + Quote(method?.DeclaringType?.FullName) + ",\"is_library\":" + (isLibrary ? "true" : "false") + "}";
    }

    private static string Quote(string? text)
    {
        if (text == null)
        {
            return "null";
        }
        var quoted = new StringBuilder("\"");
        foreach (char unit in text.AsSpan(0, Math.Min(text.Length, 5000)))
        {
            _ = unit < ' ' || unit == '"' || unit == '\\' ? quoted.Append("\\u").Append(((int)unit).ToString("x4")) : quoted.Append(unit);
        }
        return quoted.Append('"').ToString();
    }
}
