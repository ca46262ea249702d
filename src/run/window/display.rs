//! The host's screen and sound, for the player's window and the debugger's.

use anyhow::{Error, Result, anyhow};
use sdl2::pixels::PixelFormatEnum;
use sdl2::render::WindowCanvas;
use sdl2::{Sdl, VideoSubsystem};
use workbench::play::{VIEW_HEIGHT, VIEW_WIDTH, View};

use super::speaker::Speaker;

const FIRST_SCALE: u32 = 3;

/// A display that a window can be opened on.
pub struct Display {
    pub sdl: Sdl,
    pub video: VideoSubsystem,
}

impl Display {
    pub fn find() -> Result<Display> {
        let missing = |why| anyhow!("there is no display to open a window on ({why}); --headless runs without one");
        let sdl = sdl2::init().map_err(missing)?;
        let video = sdl.video().map_err(missing)?;
        // SDL falls back on drivers that show nothing.
        if matches!(video.current_video_driver(), "offscreen" | "dummy")
            && std::env::var_os("SDL_VIDEODRIVER").is_none()
        {
            return Err(missing("SDL found none".into()));
        }
        Ok(Display { sdl, video })
    }

    /// With `is_synced`, presenting waits for the display's refresh, where it can.
    pub fn canvas(&self, is_synced: bool) -> Result<WindowCanvas> {
        let (width, height) = (VIEW_WIDTH as u32, VIEW_HEIGHT as u32);
        let mut window =
            self.video.window("xb99", FIRST_SCALE * width, FIRST_SCALE * height).resizable().allow_highdpi().build()?;
        window.set_minimum_size(width, height)?;
        let builder = window.into_canvas();
        let mut canvas = if is_synced { builder.present_vsync() } else { builder }.build()?;
        canvas.set_logical_size(width, height)?;
        canvas.set_integer_scale(true).map_err(Error::msg)?;
        Ok(canvas)
    }

    pub fn speaker(&self) -> Option<Speaker> {
        Speaker::open(&self.sdl).inspect_err(|why| eprintln!("warning: there will be no sound: {why}")).ok()
    }
}

pub fn present(canvas: &mut WindowCanvas, view: &View) -> Result<()> {
    let textures = canvas.texture_creator();
    let mut texture =
        textures.create_texture_static(PixelFormatEnum::RGBA32, view.width() as u32, VIEW_HEIGHT as u32)?;
    texture.update(None, view.bytes(), 4 * view.width())?;
    canvas.clear();
    canvas.copy(&texture, None, None).map_err(Error::msg)?;
    canvas.present();
    Ok(())
}
